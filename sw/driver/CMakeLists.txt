scdcnn_part(. PUBLIC scdcnn::interface)
target_compile_options(scdcnn_driver PRIVATE -ffreestanding)
