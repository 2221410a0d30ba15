cmake_minimum_required(VERSION 3.16)
project(fer_bt_plugin CXX)

find_package(ament_cmake REQUIRED)
find_package(behaviortree_cpp REQUIRED)
find_package(rclcpp REQUIRED)
find_package(std_msgs REQUIRED)
find_package(vision_msgs REQUIRED)

if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
add_compile_options(-Wall -Wextra)

add_library(fer_bt_plugin SHARED src/listener.cpp src/nodes.cpp src/receiver.cpp)
target_compile_definitions(fer_bt_plugin PRIVATE BT_PLUGIN_EXPORT)
target_include_directories(fer_bt_plugin PRIVATE include)
target_link_libraries(fer_bt_plugin PRIVATE
  behaviortree_cpp::behaviortree_cpp rclcpp::rclcpp ${std_msgs_TARGETS} ${vision_msgs_TARGETS})

add_executable(welcome src/welcome.cpp)
target_link_libraries(welcome PRIVATE behaviortree_cpp::behaviortree_cpp rclcpp::rclcpp)

install(TARGETS fer_bt_plugin DESTINATION lib)
install(TARGETS welcome DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY trees DESTINATION share/${PROJECT_NAME})

include(CTest)
if(BUILD_TESTING)
  add_executable(run_scenarios test/run_scenarios.cpp)
  target_include_directories(run_scenarios PRIVATE include)
  add_test(NAME scenarios COMMAND run_scenarios ${CMAKE_CURRENT_SOURCE_DIR}/test/scenarios.txt)

  add_executable(test_plugin test/test_plugin.cpp)
  target_link_libraries(test_plugin PRIVATE
    behaviortree_cpp::behaviortree_cpp rclcpp::rclcpp ${std_msgs_TARGETS} ${vision_msgs_TARGETS})
  add_test(NAME plugin
    COMMAND test_plugin $<TARGET_FILE:fer_bt_plugin> ${CMAKE_CURRENT_SOURCE_DIR}/trees)
  set_tests_properties(plugin PROPERTIES
    ENVIRONMENT "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST;ROS_LOCALHOST_ONLY=1;ROS_STATIC_PEERS=")
endif()

ament_package()
