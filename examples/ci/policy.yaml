python: ">=3.12"
packages:
  requirements: [requirements.txt]
  exact: true
  forbid: [pycrypto, "nvidia-*"]
  imports: [agent]
system_packages:
  require: ["libc6>=2.36"]
binaries:
  require: ["bash>=5"]
  forbid: [gcc, sudo]
user: {root: false, name: agent}
image:
  entrypoint: [python, -m, agent]
  workdir: /app
  ports: [8080]
  labels: {team: agents}
env:
  require: [PYTHONUNBUFFERED=1]
  forbid: ["AWS_*", "*_API_KEY"]
files:
  /app/agent.yaml: {mode: "0644", matches: "^port: 8080$"}
  /data: {type: directory, writable: true}
  /**/.env: {exists: false}
  /app/**: {exists: false, contains: PRIVATE KEY}
commands:
  - {name: It starts, run: [--help], entrypoint: true, stdout: "^usage"}
