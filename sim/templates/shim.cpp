// A C interface to one Verilated module.
#include "Vharness.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif
#if VM_COVERAGE
#include "verilated_cov.h"
#endif
#include <stdexcept>

// Verilator's own versions end the process.
void vl_fatal(const char*, int, const char*, const char* text) { throw std::runtime_error(text); }
void vl_stop(const char*, int, const char*) { throw std::runtime_error("$stop"); }

namespace {
struct Instance {
    VerilatedContext context;
    bool has_run = false;
    std::unique_ptr<Vharness> model;
#if VM_TRACE
    std::unique_ptr<VerilatedVcdC> waves;
#endif
};

void set_clock(Instance& instance, int level, uint64_t cycle) {
    instance.model->clk = level;
    instance.model->eval();
#if VM_TRACE
    if (instance.waves) instance.waves->dump((10 * cycle + 5 + 5 * level) * 1000);
#endif
}
}  // namespace

#define EXPORT extern "C" __attribute__((visibility("default")))

// Registers and RAMs start with random contents, which depend only on `seed`.
EXPORT Instance* flitsmith_new(int seed, void** pins) {
    auto* instance = new Instance;
    Verilated::threadContextp(&instance->context);
    instance->context.threads(1);
    instance->context.randReset(2);
    instance->context.randSeed(seed);
    instance->context.traceEverOn(VM_TRACE);
    instance->model.reset(new Vharness(&instance->context, "top"));
{%- for _ in unit.pins %}
    pins[{{ loop.index0 }}] = &instance->model->p{{ loop.index0 }};
{%- endfor %}
    return instance;
}

EXPORT void flitsmith_delete(Instance* instance) {
    Verilated::threadContextp(&instance->context);
    delete instance;
}

// Takes one rising edge. False if the logic does not settle, or stops the simulation.
EXPORT bool flitsmith_tick(Instance* instance, bool reset, uint64_t cycle) try {
    Verilated::threadContextp(&instance->context);
    for (int load = 0; reset && load < 2; load++) {
        instance->model->load = load;
        instance->model->eval();
    }
    instance->model->rst = reset;
    set_clock(*instance, 0, cycle);
    set_clock(*instance, 1, cycle);
#if VM_COVERAGE
    // What random initial values toggle is not covered.
    if (reset && !instance->has_run) instance->context.coveragep()->zero();
    instance->has_run |= !reset;
#endif
    return true;
} catch (const std::exception&) {
    return false;
}

// Follows a change of inputs, such as another clock's, without an edge of `clk`.
EXPORT bool flitsmith_settle(Instance* instance) try {
    Verilated::threadContextp(&instance->context);
    instance->model->eval();
    return true;
} catch (const std::exception&) {
    return false;
}

// The same with a new level of `clk`.
EXPORT bool flitsmith_edge(Instance* instance, bool level, bool reset) {
    instance->model->clk = level;
    instance->model->rst = reset;
    return flitsmith_settle(instance);
}

EXPORT void flitsmith_cover(Instance* instance, const char* path) try {
#if VM_COVERAGE
    Verilated::threadContextp(&instance->context);
    instance->context.coveragep()->write(path);
#endif
} catch (const std::exception&) {
}

// Writes a waveform from now until the instance is deleted.
EXPORT void flitsmith_trace(Instance* instance, const char* path) {
#if VM_TRACE
    Verilated::threadContextp(&instance->context);
    instance->waves.reset(new VerilatedVcdC);
    instance->model->trace(instance->waves.get(), 99);
    instance->waves->open(path);
#endif
}
