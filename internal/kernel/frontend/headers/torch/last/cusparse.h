// PyTorch's headers name these, and few extensions use them.
#pragma once

typedef struct cusparseContext *cusparseHandle_t;
typedef int cusparseStatus_t;
