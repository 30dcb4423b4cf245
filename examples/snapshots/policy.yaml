python: ">=3.11"
packages:
  require: [tabulate, "pypdf<6"]
binaries:
  forbid: [gcc]
