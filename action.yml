name: Set up devicegate
description: Downloads the devicegate binary of a release, checks its sum, and puts it on the PATH.

inputs:
  version:
    description: The release to install, such as 0.2.0.
    required: true
  sha256:
    description: The SHA-256 of the archive for the runner. By default, the release's checksums.txt gives it.
    default: ""
  releases-url:
    description: The address under which each tag has a folder. By default, the releases of this action's repository.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      # The inputs go through the environment, so the shell never reads them as code.
      env:
        VERSION: ${{ inputs.version }}
        SHA256: ${{ inputs.sha256 }}
        RELEASES_URL: ${{ inputs.releases-url }}
        REPOSITORY: ${{ github.action_repository }}
      run: |
        releases=${RELEASES_URL:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download}
        "$GITHUB_ACTION_PATH/scripts/install" "$releases" "$VERSION" "$RUNNER_TEMP/devicegate" "$SHA256"
        echo "$RUNNER_TEMP/devicegate" >>"$GITHUB_PATH"
