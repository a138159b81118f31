name: QCross pull request
description: Fuzz a change to a quantum SDK, and fail on regressions.

inputs:
  platform:
    description: The SDK, as `qcross doctor` names it.
    required: true
  install:
    description: >-
      The arguments of `pip install` that build the SDK from the repository's root, and add the packages that
      QCross's steps need. They are split at white space.
    default: "."
  base:
    description: The commit to compare with. The default is the pull request's base.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  minutes:
    description: The fuzzing time.
    default: "10"
  python-version:
    description: The Python of QCross and of both builds.
    default: "3.14"
  upload-sarif:
    description: "Whether to annotate the pull request through code scanning. It needs `security-events: write`."
    default: "false"
  artifact-name:
    description: The name of the artifact with the results directory. Each job of a workflow needs its own.
    default: qcross-results

outputs:
  results:
    description: The path of the results directory.
    value: ${{ steps.fuzz.outputs.results }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - id: fuzz
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/fuzz.sh"
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        QCROSS_PLATFORM: ${{ inputs.platform }}
        QCROSS_INSTALL: ${{ inputs.install }}
        QCROSS_BASE: ${{ inputs.base }}
        QCROSS_MINUTES: ${{ inputs.minutes }}
    - if: ${{ !cancelled() && steps.fuzz.outputs.results }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.fuzz.outputs.results }}
    - if: ${{ !cancelled() && steps.fuzz.outputs.results && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.fuzz.outputs.results }}/results.sarif
        category: qcross-${{ inputs.platform }}
