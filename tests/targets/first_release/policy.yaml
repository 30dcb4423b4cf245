# A starter policy, from the snapshot of 2027-01-04T12:20:04Z. Keep what you depend on.
python: '3.12'
packages:
  require:
  - both>=1.0
  - system-only>=1.0
  consistent: true
binaries:
  require:
  - bash
  - sh
  - uv
findings:
  runtime.os: Linux
user:
  root: false
