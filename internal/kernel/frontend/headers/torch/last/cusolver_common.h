// PyTorch's headers name these, and few extensions use them.
#pragma once

typedef struct cusolverDnContext *cusolverDnHandle_t;
typedef int cusolverStatus_t;
