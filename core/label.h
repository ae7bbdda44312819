/* The name that a detection gets. */
#ifndef VF_CORE_LABEL_H
#define VF_CORE_LABEL_H

enum { VF_MAX_LABEL = 63 }; /* bytes of UTF-8 */

typedef struct {
    char text[VF_MAX_LABEL + 1];
} vf_label;

#endif
