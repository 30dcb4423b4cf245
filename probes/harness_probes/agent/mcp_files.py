"""Where each harness keeps its MCP servers."""

from __future__ import annotations

from harness_probes.agent.places import MANAGED_CLAUDE, MANAGED_GEMINI, MANAGED_OPENCODE

CLAUDE_STATE = "~/.claude.json"
MAY_BE_A_BARE_MAP = (".mcp.json", ".github/mcp.json")
# These hold no servers, and can switch off those of Claude Code. A later one overrides an earlier one.
CLAUDE_SETTINGS = (
    "~/.claude/settings.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    *(f"{folder}/managed-settings.json" for folder in MANAGED_CLAUDE),
)
COPILOT_SETTINGS = ("~/.copilot/config.json", "~/.copilot/settings.json")
GEMINI_ENABLEMENT = "~/.gemini/mcp-server-enablement.json"
# Claude reads these, and takes no comment or trailing comma.
STRICT_NAMES = (".mcp.json", ".claude.json", "managed-mcp.json", "claude_desktop_config.json")

_CLAUDE_DESKTOP = "Claude/claude_desktop_config.json"
# Each file, and the key that holds its servers.
FILES = {
    "~/.copilot/mcp-config.json": "mcpServers",
    ".mcp.json": "mcpServers",
    ".github/mcp.json": "mcpServers",
    ".vscode/mcp.json": "servers",
    "~/.config/Code/User/mcp.json": "servers",
    "~/Library/Application Support/Code/User/mcp.json": "servers",
    "~/AppData/Roaming/Code/User/mcp.json": "servers",
    CLAUDE_STATE: "mcpServers",
    "/etc/claude-code/managed-mcp.json": "mcpServers",
    f"~/Library/Application Support/{_CLAUDE_DESKTOP}": "mcpServers",
    f"~/AppData/Roaming/{_CLAUDE_DESKTOP}": "mcpServers",
    f"~/.config/{_CLAUDE_DESKTOP}": "mcpServers",
    "/etc/gemini-cli/settings.json": "mcpServers",
    **{f"{start}.codex/config.toml": "mcp_servers" for start in ("~/", "")},
    **{f"{start}.gemini/settings.json": "mcpServers" for start in ("~/", "")},
    **{f"{start}.cursor/mcp.json": "mcpServers" for start in ("~/", "")},
    **{f"{start}opencode.json{c}": "mcp" for start in ("~/.config/opencode/", "") for c in ("", "c")},
}

_VS_CODE_FOLDERS = (
    *(
        f"{start}/{edition}/User"
        for start in ("~/.config", "~/Library/Application Support", "~/AppData/Roaming")
        for edition in ("Code", "Code - Insiders")
    ),
    "~/.vscode-server/data/User",
    "~/.vscode-server-insiders/data/User",
)
_DEV_CONTAINERS = (
    ".devcontainer.json",
    ".devcontainer/devcontainer.json",
    ".devcontainer/*/devcontainer.json",
)
_GEMINI_FILES = (
    *(f"{folder}/{name}.json" for folder in MANAGED_GEMINI for name in ("settings", "system-defaults")),
    "$GEMINI_CLI_SYSTEM_SETTINGS_PATH",
    "$GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
    "~/.gemini/extensions/*/gemini-extension.json",
)
_OPENCODE_FOLDERS = (*MANAGED_OPENCODE, ".opencode", "$OPENCODE_CONFIG_DIR")
# Those that version 1 of the probe did not read, and some that it did. Dots part nested keys.
MORE_FILES = {
    f"~/AppData/Local/Packages/Claude_*/LocalCache/Roaming/{_CLAUDE_DESKTOP}": "mcpServers",
    **{f"{folder}/managed-mcp.json": "mcpServers" for folder in MANAGED_CLAUDE},
    **dict.fromkeys(_GEMINI_FILES, "mcpServers"),
    **{
        f"{folder}/{profile}mcp.json": "servers"
        for folder in _VS_CODE_FOLDERS
        for profile in ("", "profiles/*/")
    },
    **dict.fromkeys(
        (".vscode/settings.json", *(f"{each}/settings.json" for each in _VS_CODE_FOLDERS)), "mcp.servers"
    ),
    **dict.fromkeys(_DEV_CONTAINERS, "customizations.vscode.mcp.servers"),
    **{f"{folder}/opencode.{kind}": "mcp" for folder in _OPENCODE_FOLDERS for kind in ("json", "jsonc")},
    "$OPENCODE_CONFIG": "mcp",
}
OPENCODE_FILES = tuple(file for file, key in {**FILES, **MORE_FILES}.items() if key == "mcp")
GEMINI_SETTINGS = tuple(
    file for file in {**FILES, **MORE_FILES} if "gemini" in file.lower() and "*" not in file
)
