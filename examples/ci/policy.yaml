python: ">=3.11"
packages:
  require: ["openpyxl>=3.0", "pyyaml>=6"]
  forbid: [pycrypto]
system_packages:
  require: ["libc6>=2.36", "git>=2.39"]
binaries:
  require: [git]
  forbid: [gcc, sudo]
user:
  root: false
warn:
  packages:
    consistent: true
