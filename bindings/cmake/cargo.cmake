# Drives Cargo from CMake.

macro(nearcast_find_rust)
  set(hints "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin")
  find_program(NEARCAST_CARGO cargo PATHS ${hints} NO_CMAKE_FIND_ROOT_PATH)
  if(NOT NEARCAST_CARGO)
    message(FATAL_ERROR "Building Nearcast from source needs Cargo. Install Rust, or use an SDK "
      "archive with find_package(nearcast), which needs none.")
  endif()
endmacro()

# The triple whose libraries the parent project's compiler can link.
function(nearcast_rust_target result)
  if(NEARCAST_RUST_TARGET)
    set(${result} ${NEARCAST_RUST_TARGET} PARENT_SCOPE)
    return()
  endif()
  list(LENGTH CMAKE_OSX_ARCHITECTURES architectures)
  if(CMAKE_CROSSCOMPILING OR architectures GREATER 1 OR CMAKE_SIZEOF_VOID_P EQUAL 4)
    message(FATAL_ERROR "Nearcast cannot work out the Rust target of this build. Set "
      "NEARCAST_RUST_TARGET to one triple, such as aarch64-unknown-linux-gnu.")
  endif()

  nearcast_find_rust()
  execute_process(COMMAND "${NEARCAST_CARGO}" --version --verbose
    OUTPUT_VARIABLE about COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "host: ([^\r\n]+)" _ "${about}")
  set(triple ${CMAKE_MATCH_1})
  if(MINGW)
    string(REPLACE "-msvc" "-gnu" triple ${triple})
  elseif(MSVC)
    string(REPLACE "-gnu" "-msvc" triple ${triple})
  elseif(APPLE AND CMAKE_OSX_ARCHITECTURES)
    string(REPLACE "arm64" "aarch64" triple ${CMAKE_OSX_ARCHITECTURES}-apple-darwin)
  endif()
  set(${result} ${triple} PARENT_SCOPE)
endfunction()

# Adds the target nearcast_cargo, and gives the folder that it builds the libraries in.
function(nearcast_build_with_cargo triple result)
  nearcast_find_rust()
  string(REGEX REPLACE "^dev$" "debug" folder ${NEARCAST_CARGO_PROFILE})
  set(folder "${PROJECT_BINARY_DIR}/cargo/${triple}/${folder}")

  # Cargo has no linker for another system, and the static library needs none.
  set(crate_types staticlib)
  set(products ${nearcast_static})
  if(NOT (NEARCAST_STATIC AND CMAKE_CROSSCOMPILING))
    string(APPEND crate_types ,cdylib)
    list(APPEND products ${nearcast_shared} ${nearcast_import})
  endif()
  list(TRANSFORM products PREPEND "${folder}/")

  set(environment "")
  if(CMAKE_CROSSCOMPILING AND CMAKE_C_COMPILER AND NOT MSVC)
    string(MAKE_C_IDENTIFIER "CARGO_TARGET_${triple}_LINKER" linker)
    string(TOUPPER ${linker} linker)
    if(NOT DEFINED ENV{${linker}})
      list(APPEND environment "${linker}=${CMAKE_C_COMPILER}")
    endif()
  endif()
  if(CMAKE_OSX_DEPLOYMENT_TARGET AND triple MATCHES "darwin")
    list(APPEND environment "MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
  endif()

  # Rust links musl statically by default, and then makes no shared library.
  set(settings "")
  if(triple MATCHES "musl")
    set(settings --config "target.${triple}.rustflags='-Ctarget-feature=-crt-static'")
  endif()

  # It runs at every build: Cargo knows best whether anything changed, and says so in a moment.
  add_custom_target(nearcast_cargo ALL
    COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS ${environment}
      "${NEARCAST_CARGO}" rustc ${settings} --locked --package nearcast --lib --crate-type ${crate_types}
      --profile ${NEARCAST_CARGO_PROFILE} --target ${triple} --target-dir "${PROJECT_BINARY_DIR}/cargo"
    BYPRODUCTS ${products}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building Nearcast with Cargo"
    USES_TERMINAL VERBATIM)
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()
