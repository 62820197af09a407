# Tries the Android driver on emulators of three versions of Android.
#
# This workflow has never run. It has only been checked with actionlint, and its commands have only
# run against the virtual phone. Expect to adjust it the first time.
name: Emulators

on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  emulator:
    name: Android ${{ matrix.android }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { android: 10, api: 29 }
          - { android: 13, api: 33 }
          - { android: 16, api: 36 }
    env:
      APP: com.google.android.deskclock
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install tapwalk
        run: pip install .
      - name: Let the emulator use KVM
        run: sudo chmod a+rw /dev/kvm
      - name: Check the phone, do each disturbance, and explore Clock
        uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api }}
          target: google_apis
          arch: x86_64
          profile: pixel_5
          # People's phones animate, so the driver must cope with that.
          disable-animations: false
          script: bash .github/on-emulator.sh "$APP"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: android-${{ matrix.android }}
          path: results
