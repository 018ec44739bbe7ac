# Builds Nearcast with Cargo, for FetchContent, add_subdirectory or `cmake --install`.
# docs/platforms.md describes the targets and the options.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(nearcast VERSION ${version} LANGUAGES NONE)

option(NEARCAST_STATIC "Make nearcast::nearcast the static library" OFF)
option(NEARCAST_INSTALL "Install Nearcast's headers, libraries and package files" ${PROJECT_IS_TOP_LEVEL})
set(NEARCAST_CARGO_PROFILE release CACHE STRING "The Cargo profile: release or dev")
set(NEARCAST_RUST_TARGET "" CACHE STRING "The Rust target triple, if it is not to be worked out")
set(NEARCAST_PREBUILT "" CACHE PATH "A folder with the libraries for NEARCAST_RUST_TARGET, to use in place of Cargo")

include(bindings/cmake/nearcast-targets.cmake)
include(bindings/cmake/cargo.cmake)

nearcast_rust_target(triple)
nearcast_describe_platform(${triple})
if(NEARCAST_PREBUILT)
  set(libraries "${NEARCAST_PREBUILT}")
else()
  nearcast_build_with_cargo(${triple} libraries)
endif()
nearcast_add_targets("${PROJECT_SOURCE_DIR}/include" "${libraries}" "${libraries}" GLOBAL)
if(NOT NEARCAST_PREBUILT)
  add_dependencies(nearcast::shared nearcast_cargo)
  add_dependencies(nearcast::static nearcast_cargo)
endif()

if(NEARCAST_INSTALL)
  include(bindings/cmake/install.cmake)
endif()
