/* The activations, as one table. */
#ifndef VF_CORE_ANALYSES_TENSOR_ACTIVATIONS_H
#define VF_CORE_ANALYSES_TENSOR_ACTIVATIONS_H

#include <stdbool.h>

enum { VF_ACTIVATIONS = 41, VF_MAX_PARAMETERS = 3, VF_USAGE_SIZE = 64 };

typedef struct {
    const char *name;
    double usual; /* its default */
} vf_parameter;

typedef struct {
    const char *name, *formula;
    /* One of these is set. */
    double (*unary)(double x);
    double (*tuned)(double x, const float *parameters);
    vf_parameter parameters[VF_MAX_PARAMETERS];
    /* Why these parameters make no sense, or NULL. Itself NULL if all do. */
    const char *(*objection)(const double *parameters);
    /* It takes a length and then values without defaults. Runs of so many elements take turns at
     * the values, and `tuned` gets only the one whose turn it is. */
    bool axiswise;
} vf_activation;

/* In the order of their names. */
extern const vf_activation vf_activations[VF_ACTIVATIONS];

int vf_activation_parameter_count(const vf_activation *activation);

/* The name and the parameters with their defaults, such as "shrink[:BIAS=0:LAMBDA=0.5]". */
void vf_activation_usage(const vf_activation *activation, char usage[VF_USAGE_SIZE]);

#endif
