#include "io/input/common/thumbnails.h"

bool vf_is_thumbnail_size(vf_size size, vf_size frame)
{
    return size.width <= frame.width - frame.width / 2 &&
           size.height <= frame.height - frame.height / 2 && !vf_same_size(size, frame);
}

int vf_usual_size(const vf_size *sizes, int count)
{
    int best = 0, best_votes = 0;
    for (int i = 0; i < count; i++) {
        int votes = 0;
        for (int j = 0; j < count; j++)
            votes += vf_same_size(sizes[i], sizes[j]);
        const bool wins = vf_is_thumbnail_size(sizes[best], sizes[i])   ? 2 * votes > best_votes
                          : vf_is_thumbnail_size(sizes[i], sizes[best]) ? votes >= 2 * best_votes
                                                                        : votes > best_votes;
        if (wins) {
            best = i;
            best_votes = votes;
        }
    }
    return best;
}
