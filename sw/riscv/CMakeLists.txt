add_executable(scdcnn-riscv main.cpp)
target_link_libraries(scdcnn-riscv PRIVATE scdcnn::riscv scdcnn::cli)
scdcnn_strict_warnings(scdcnn-riscv)
add_dependencies(scdcnn-riscv scdcnn_classify)
