# Each folder of sources is one library. Its headers are included as "scdcnn/<folder>/<file>" and are
# visible only to targets that link it, so a wrong dependency fails to compile.

if(SCDCNN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

function(scdcnn_strict_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow
    $<$<BOOL:${SCDCNN_WERROR}>:-Werror>)
endfunction()

# scdcnn_part(<folder> [PUBLIC libraries...] [PRIVATE libraries...]) makes scdcnn::<last folder name>.
function(scdcnn_part folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  get_filename_component(source_dir ${folder} ABSOLUTE)
  get_filename_component(name ${source_dir} NAME)
  set(target scdcnn_${name})
  set(include_dir ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_dir}/scdcnn)
  file(CREATE_LINK ${source_dir} ${include_dir}/scdcnn/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source_dir}/*.cpp ${source_dir}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  # A folder inside with a CMakeLists.txt is built by that.
  file(GLOB nested RELATIVE ${source_dir} ${source_dir}/*/CMakeLists.txt)
  foreach(list_file IN LISTS nested)
    get_filename_component(inner ${list_file} DIRECTORY)
    list(FILTER sources EXCLUDE REGEX "/${name}/${inner}/[^/]*$")
  endforeach()
  if(sources)
    add_library(${target} STATIC ${sources})
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${include_dir}>)
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    scdcnn_strict_warnings(${target})
  else()
    add_library(${target} INTERFACE)
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${include_dir}>)
    target_link_libraries(${target} INTERFACE ${arg_PUBLIC})
  endif()
  add_library(scdcnn::${name} ALIAS ${target})
endfunction()

# Readies parts for other projects, which may be C++17 and may link them into a shared library.
function(scdcnn_publish)
  foreach(name IN LISTS ARGN)
    set_target_properties(scdcnn_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
    target_compile_features(scdcnn_${name} INTERFACE cxx_std_17)
    get_target_property(type scdcnn_${name} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      # Without it, position-independent code is not inlined.
      target_compile_options(scdcnn_${name} PRIVATE -fno-semantic-interposition)
    endif()
  endforeach()
endfunction()
