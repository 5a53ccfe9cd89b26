name: rolelint
description: Checks what each AI-agent role in the repository can really do, and annotates what breaks the policy.
branding:
  icon: shield
  color: blue

inputs:
  args:
    description: More arguments for `rolelint check`, parted by spaces, such as `--strict`.
    default: ""
  working-directory:
    description: The project's root, if it is not the top of the checkout.
    default: "."
  sarif-file:
    description: Where to write the findings as SARIF too, from the working directory.
    default: ""

runs:
  using: composite
  steps:
    - name: Identify this version
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.* build.rs src rules -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"

    - name: Restore the program
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/rolelint
        key: rolelint-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - name: Build the program
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        toolchain=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
        rustup toolchain install "$toolchain" --profile minimal --no-self-update
        cargo "+$toolchain" install --locked --path . --root "$RUNNER_TEMP/rolelint" --target-dir "$RUNNER_TEMP/rolelint-build"

    # Saved now, because a job that has findings fails and would save nothing.
    - name: Save the program
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/rolelint
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        echo "$RUNNER_TEMP/rolelint/bin" >>"$GITHUB_PATH"
        rolelint=$RUNNER_TEMP/rolelint/bin/rolelint
        read -ra args <<<"${ARGS//$'\n'/ }"
        if [ -n "$SARIF_FILE" ]; then
          "$rolelint" check --format sarif "${args[@]}" >"$SARIF_FILE" || [ $? = 1 ]
        fi
        "$rolelint" check --format github "${args[@]}"
