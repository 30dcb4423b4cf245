# Set the repository variable INSPECTOR_REPOSITORY to the git URL of harness-inspector,
# and IMAGE to an image that has the tags dev, test and prod.
name: Watch for drift
on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
permissions:
  contents: write
concurrency: drift
jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: pipx install "git+$INSPECTOR_REPOSITORY"
        env:
          INSPECTOR_REPOSITORY: ${{ vars.INSPECTOR_REPOSITORY }}
      # One environment that cannot be reached fails the job, and the others are still captured.
      - name: Capture
        run: |
          status=0
          for name in dev test prod; do
            docker pull --quiet "$IMAGE:$name" &&
              harness-inspector capture --image "$IMAGE:$name" --store "environments/$name" --formats json --if-changed ||
              status=1
          done
          exit "$status"
        env:
          IMAGE: ${{ vars.IMAGE }}
      - name: Commit what is new
        if: ${{ !cancelled() && hashFiles('environments/**') != '' }}
        run: |
          git add environments
          changed=$(git diff --cached --name-only | cut -d/ -f2 | sort -u | paste -sd' ' -)
          if [ -n "$changed" ]; then
            git config user.name "github-actions[bot]"
            git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
            git commit --message "Record changes in $changed"
            git pull --rebase
            git push
          fi
