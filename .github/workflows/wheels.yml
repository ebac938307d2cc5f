name: wheels
on:
  workflow_dispatch:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest, windows-11-arm]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      # A later Python than the wheel is built with, which tries the stable ABI.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install "cibuildwheel>=3,<4" hypothesis pytest pytest-timeout
      - run: python -m cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y pocl-opencl-icd
      # The runners are virtual machines, in which Apple's own driver may have no device.
      - if: runner.os == 'macOS'
        run: brew install pocl && echo "OCL_ICD_VENDORS=$(brew --prefix pocl)/etc/OpenCL/vendors" >>"$GITHUB_ENV"
      - if: runner.os == 'Windows' && runner.arch == 'X64'
        run: python -m pip install intel-opencl-rt intel-cmplr-lib-rt
      - if: runner.os == 'Windows' && runner.arch == 'ARM64'
        name: Install Microsoft's OpenCL compatibility pack
        shell: pwsh
        run: winget install 9NQPSL29BFFF --source msstore --accept-package-agreements --accept-source-agreements

      - run: python -m pip install "$(find wheelhouse -name '*.whl' -not -name '*musllinux*')"
      - run: claret doctor --timeout 60
      - run: claret demo mandelbrot
      # With CI set, the tests would insist on every driver that Linux has.
      - run: env -u CI python -m pytest tests/platforms tests/runtime/commands tests/runtime/memory
