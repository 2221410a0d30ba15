name: ROS 2

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  colcon:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, kilted, lyrical]
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    container:
      image: ros:${{ matrix.distro }}
      options: --shm-size=512m
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
      ORT_DISABLE_TELEMETRY: "1"
      PIP_BREAK_SYSTEM_PACKAGES: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/fer_ros
      - name: Install what the two package.xml files name
        run: |
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src src/fer_ros/bt_plugin --ignore-src -y
      - name: Install the bag readers, which have no apt package
        run: |
          apt-get install -y python3-pip
          python3 -m pip install 'rosbags>=0.11' mcap "numpy==$(python3 -c 'import numpy; print(numpy.__version__)')"
      - name: Build and test
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build
          source install/setup.bash
          colcon test --event-handlers console_direct+ --return-code-on-test-failure
      - name: Build and test the BehaviorTree.CPP plugin
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build --base-paths src src/fer_ros/bt_plugin
          source install/setup.bash
          colcon test --base-paths src/fer_ros/bt_plugin \
            --event-handlers console_direct+ --return-code-on-test-failure

  wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: make test
