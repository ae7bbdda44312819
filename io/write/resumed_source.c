#include "io/write/resumed_source.h"

static vf_status read_frame(vf_source *source, vf_frame *frame, vf_error *err)
{
    vf_resumed_source *self = (vf_resumed_source *)source;
    for (;; ++*self->skipped) {
        const vf_status status = self->whole->read(self->whole, frame, err);
        if (status != VF_OK || !frame->owner) {
            vf_job_writer_source_ends(self->output, *self->skipped + self->given);
            return status;
        }
        frame->stamp.number += vf_job_writer_earlier(self->output).frames;
        if (self->given > 0 || *self->interrupt ||
            !vf_job_writer_has_frame(self->output, frame->stamp.number)) {
            self->given++;
            return VF_OK;
        }
        self->whole->release(self->whole, frame);
    }
}

static void release_frame(vf_source *source, vf_frame *frame)
{
    vf_source *whole = ((vf_resumed_source *)source)->whole;
    whole->release(whole, frame);
}

static void cancel(vf_source *source)
{
    vf_source *whole = ((vf_resumed_source *)source)->whole;
    whole->cancel(whole);
}

vf_resumed_source vf_resumed_source_of(vf_source *whole, vf_job_writer *output,
                                       const atomic_int *interrupt, _Atomic int64_t *skipped)
{
    vf_resumed_source self = { *whole, .whole = whole, .output = output, .interrupt = interrupt,
                               .skipped = skipped };
    self.source.read = read_frame;
    self.source.release = release_frame;
    self.source.cancel = cancel;
    return self;
}
