/* What the real timers' probes see of the kernel. */
#include "test/unit/support/machine.h"
#include "opal/mca/timer/base/base.h"
#include "test/unit/support/unit.h"

void pretend_clock_source(const char *source)
{
    mpitime_timer_system_root = source ? "root" : "nowhere";
    if (source) {
        write_file("root/sys/devices/system/clocksource/clocksource0/current_clocksource", source);
    }
}

void use_this_machine(void)
{
#ifdef __aarch64__
    struct mpitime_error error;
    pretend_clock_source("arch_sys_counter\n");
    const struct mpitime_component *chosen =
        mpitime_component_select(&mpitime_timer_framework, "", NULL, &error);
    assert_string_equal(chosen ? chosen->name : error.text, "cntvct");
#endif
}
