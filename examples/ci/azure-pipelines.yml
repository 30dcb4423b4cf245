# Set the pipeline variable INSPECTOR_REPOSITORY to the git URL of harness-inspector.
pool:
  vmImage: ubuntu-latest
steps:
  - script: pipx install "git+$INSPECTOR_REPOSITORY"
  - script: docker build --tag my-agent .
  - script: harness-inspector check policy.yaml --image my-agent --active-safe --annotate azure --junit results.xml
  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFormat: JUnit
      testResultsFiles: results.xml
