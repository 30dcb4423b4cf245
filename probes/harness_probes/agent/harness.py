"""Which harness this seems to be. Variables are inherited and folders can be copied, so several may match."""

from __future__ import annotations

from harness_probes import families
from harness_probes.hosts.passive import NEEDS_ENVIRONMENT, Host
from harness_probes.model import Findings, NotVisible, observed

# Any one sign is enough. A sign is the name of a variable, or folders that must all exist.
_SIGNS = {
    "anthropic-sandbox-runtime": ("SANDBOX_RUNTIME",),
    "chatgpt": ("/home/oai",),
    "claude-ai": ("/mnt/user-data/outputs",),
    "claude-code": ("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_REMOTE"),
    "claude-cowork": ("CLAUDE_CODE_IS_COWORK",),
    "codex": ("CODEX_THREAD_ID", "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
    "copilot-cli": ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"),
    "copilot-cloud-agent": ("COPILOT_AGENT_JOB_ID",),
    "copilot-cowork": (
        "/mnt/user-config/skills",
        "/mnt/user-config/.claude/skills",
        "/opt/workspace-config/.claude/skills",
    ),
    "copilot-studio": ("/app/skills /app/created", "/app/skills /app/uploads"),
    "cursor": ("CURSOR_AGENT", "CURSOR_TRACE_ID"),
    "daytona": ("DAYTONA_SANDBOX_ID", "DAYTONA_SANDBOX_USER"),
    "e2b": ("E2B_SANDBOX", "/run/e2b"),
    "gemini-cli": ("GEMINI_CLI",),
    "modal": ("MODAL_TASK_ID", "MODAL_IMAGE_ID"),
    "opencode": ("OPENCODE", "OPENCODE_CLIENT"),
    "unnamed-agent": ("AI_AGENT",),
    "vs-code-copilot": ("COPILOT_AGENT",),
}


def probe(host: Host) -> Findings:
    for name, signs in _SIGNS.items():
        evidence = [
            f"has {sign.replace(' ', ' and ')}" if sign[0] == "/" else f"{sign} is set"
            for sign in signs
            if (all(map(host.is_visible, sign.split())) if sign[0] == "/" else host.env.get(sign))
        ]
        if evidence:
            yield observed(families.HARNESS + name, True, evidence=evidence)
    if host.declared_env is None:
        raise NotVisible(NEEDS_ENVIRONMENT)
