"""The calls that start a program, reach the network or import by name."""

from __future__ import annotations

import re

RUNS_A_SHELL = {"os.system", "os.popen", "subprocess.getoutput", "subprocess.getstatusoutput"}
RUNS_A_SHELL |= {"asyncio.create_subprocess_shell", "pexpect.spawn", "pexpect.run"}
TAKES_LOOSE_WORDS = {"asyncio.create_subprocess_exec"}
STARTS_A_PROGRAM = {
    *RUNS_A_SHELL,
    *TAKES_LOOSE_WORDS,
    *(f"subprocess.{each}" for each in ("run", "call", "check_call", "check_output", "Popen")),
    *(f"os.exec{each}" for each in ("l", "le", "lp", "lpe", "v", "ve", "vp", "vpe")),
}
IMPORTS = {"importlib.import_module", "__import__", "runpy.run_module"}
# Each with the place and the name of its argument.
LOADS_A_FILE = {"importlib.util.spec_from_file_location": (1, "location"), "runpy.run_path": (0, "path_name")}
LOOKS_FOR = {"shutil.which": "program", "importlib.util.find_spec": "import"}
RUNS_PIP = {"pip.main", "pip._internal.main"}
READS_A_VARIABLE = {"os.getenv", "os.environ.get"}
ADDS_A_FOLDER = {"sys.path.insert", "sys.path.append", "sys.path.extend", "site.addsitedir"}

# Making one of these sends nothing, so the need lies where a request is made with it.
SESSIONS = {"requests.Session", "requests.session", "httpx.Client", "httpx.AsyncClient"}
SESSIONS |= {"aiohttp.ClientSession", "urllib3.PoolManager", "urllib.request.build_opener"}
REQUESTS = {"get", "post", "put", "patch", "delete", "head", "request", "stream", "send", "open"}
_CLIENTS = {
    "requests httpx": "get post put patch delete head request stream",
    "urllib.request": "urlopen urlretrieve",
    "urllib3 aiohttp": "request",
    "http.client": "HTTPConnection HTTPSConnection",
    "socket": "create_connection",
    "smtplib": "SMTP SMTP_SSL",
    "imaplib": "IMAP4 IMAP4_SSL",
    "ftplib": "FTP FTP_TLS",
    "websockets": "connect",
    "openai": "OpenAI AsyncOpenAI AzureOpenAI AsyncAzureOpenAI",
    "anthropic": "Anthropic AsyncAnthropic AnthropicBedrock AnthropicVertex",
    "google.genai google.cloud.storage google.cloud.bigquery cohere": "Client",
    "google.generativeai": "GenerativeModel",
    "googleapiclient.discovery": "build",
    "huggingface_hub": "hf_hub_download snapshot_download HfApi InferenceClient",
    "datasets": "load_dataset",
    "boto3": "client resource",
    "nltk yfinance gdown wget": "download",
    "yfinance": "Ticker",
    "litellm": "completion acompletion",
    "slack_sdk": "WebClient",
    "github": "Github",
    "msal": "PublicClientApplication ConfidentialClientApplication",
    "azure.identity": "DefaultAzureCredential ClientSecretCredential",
    "paramiko": "SSHClient",
    "yt_dlp": "YoutubeDL",
    "exa_py": "Exa",
    "Bio.Entrez": "efetch esearch esummary elink",
    "bioservices": "KEGG UniProt ChEMBL ChEBI UniChem",
    "gget": "search info seq blast enrichr archs4",
    "pubchempy": "get_compounds",
    "mp_api.client": "MPRester",
    "cellxgene_census": "open_soma",
}
USES_THE_NETWORK = {
    f"{module}.{name}"
    for modules, names in _CLIENTS.items()
    for module in modules.split()
    for name in names.split()
}

LOOPBACK = re.compile(r"(\w+://)?(localhost|127(\.\d+){3}|\[?::1\]?|0\.0\.0\.0)(?![\w.-])")
LOOKS_LIKE_A_KEY = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|PAT)$")
# What these are given to run matters as much as they do.
RUNS_ITS_ARGUMENTS = re.compile(r"python[\d.]*|pip[\d.]*|(ba|z)?sh|node|npx|uvx?|env|sudo|timeout|xvfb-run")
