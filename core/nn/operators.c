#include "core/nn/operators.h"

static vf_nn_tensor output(vf_nn_pass *pass, vf_nn_tensor given, vf_size size, int channels)
{
    return given.channels ? given : vf_nn_new_tensor(pass, size, channels);
}

vf_nn_tensor vf_nn_convolve(vf_nn_pass *pass, vf_nn_convolution s)
{
    const vf_nn_shape shape = s.layer.shape;
    const vf_size size = { vf_nn_output_side(shape, s.in.width),
                           vf_nn_output_side(shape, s.in.height) };
    s.out = output(pass, s.out, size, shape.outputs);
    s.count = pass->images;
    if (VF_NN_STEP(pass, s.in.buffer, s.addends[0].buffer, s.addends[1].buffer, s.out.buffer))
        pass->be->nn->convolve(pass->be, &s);
    return s.out;
}

vf_nn_tensor vf_nn_add(vf_nn_pass *pass, vf_nn_sum s)
{
    const vf_size size = { s.in.width << s.doublings, s.in.height << s.doublings };
    s.out = output(pass, s.out, size, s.in.channels);
    s.count = pass->images;
    if (VF_NN_STEP(pass, s.in.buffer, s.addend.buffer, s.out.buffer))
        pass->be->nn->add(pass->be, &s);
    return s.out;
}

vf_nn_tensor vf_nn_pool(vf_nn_pass *pass, vf_nn_pooling s)
{
    const vf_size size = { s.in.width / s.side, s.in.height / s.side };
    s.out = output(pass, s.out, size, s.in.channels);
    s.count = pass->images;
    if (VF_NN_STEP(pass, s.in.buffer, s.out.buffer))
        pass->be->nn->pool(pass->be, &s);
    return s.out;
}

vf_nn_tensor vf_nn_normalise(vf_nn_pass *pass, vf_nn_normalisation s)
{
    s.out = output(pass, s.out, vf_nn_size(&s.in), s.in.channels);
    s.count = pass->images;
    if (VF_NN_STEP(pass, s.in.buffer, s.out.buffer))
        pass->be->nn->normalise(pass->be, &s);
    return s.out;
}

vf_nn_tensor vf_nn_gate(vf_nn_pass *pass, vf_nn_gating s)
{
    s.out = output(pass, s.out, vf_nn_size(&s.state), s.state.channels);
    s.count = pass->images;
    if (VF_NN_STEP(pass, s.state.buffer, s.gates.buffer, s.out.buffer))
        pass->be->nn->gate(pass->be, &s);
    return s.out;
}
