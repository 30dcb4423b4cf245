# Set the repository variable INSPECTOR_REPOSITORY to the git URL of harness-inspector.
name: Check the image
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx install "git+$INSPECTOR_REPOSITORY"
        env:
          INSPECTOR_REPOSITORY: ${{ vars.INSPECTOR_REPOSITORY }}
      - run: docker build --tag my-agent .
      - run: harness-inspector check policy.yaml --image my-agent --active-safe --annotate github --junit results.xml --out summary.md
      - if: always() && hashFiles('summary.md') != ''
        run: tee -a "$GITHUB_STEP_SUMMARY" < summary.md
