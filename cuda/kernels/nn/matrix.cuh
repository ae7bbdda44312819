/* The tensor cores' instructions. A whole warp calls each together.
 *
 * A word holds two halves. With g = lane / 4 and t = lane % 4, a thread has these elements:
 *
 *     left, 16 x 16    x: row g, columns 2t and 2t + 1     z: the same, 8 columns on
 *                      y: row g + 8, those columns         w: the same, 8 columns on
 *     right, 16 x 8    first: column g, rows 2t and 2t + 1 second: the same, 8 rows on
 *     sums, 16 x 8     0, 1: row g, columns 2t and 2t + 1  2, 3: the same, 8 rows on */
#ifndef VF_CUDA_KERNELS_NN_MATRIX_CUH
#define VF_CUDA_KERNELS_NN_MATRIX_CUH

#include "cuda/kernels/launch.cuh"

/* sums += left * right. */
static __device__ __forceinline__ void multiply_matrices(float (&sums)[4], uint4 left,
                                                         unsigned first, unsigned second)
{
#if !defined(__CUDACC__)
    emu_mma(sums, left, first, second);
#elif __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(first), "r"(second));
#else
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};\n\t"
                 "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(first), "r"(second));
#endif
}

/* A left operand from shared memory. Each lane points to 8 halves: those of row lane % 16, from
 * column lane / 16 * 8. */
static __device__ __forceinline__ uint4 load_matrix(const uint4 *halves)
{
#ifdef __CUDACC__
    uint4 left;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(left.x), "=r"(left.y), "=r"(left.z), "=r"(left.w)
                 : "r"((unsigned)__cvta_generic_to_shared(halves))
                 : "memory");
    return left;
#else
    return emu_ldmatrix(halves);
#endif
}

/* The same product over 32 channels, straight from tensors. A thread has packet t of the cells that
 * are rows g and g + 8, and of the cell that is column g. The channels then come in another order,
 * but in the same on both sides. */
static __device__ __forceinline__ void multiply_packets(float (&sums)[4], uint4 upper, uint4 lower,
                                                        uint4 column)
{
    multiply_matrices(sums, uint4{ upper.x, lower.x, upper.y, lower.y }, column.x, column.y);
    multiply_matrices(sums, uint4{ upper.z, lower.z, upper.w, lower.w }, column.z, column.w);
}

#endif
