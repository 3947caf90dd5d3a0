scdcnn_part(. PUBLIC scdcnn::accelerator)
