#include "machine.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define REGISTERS 0x40010000
#define REGISTER_BYTES 0x8000

static char *remembered;
static FILE *listing;

void make_machine(void)
{
    expect_status(0, "rm -rf root faulted resume; umask 022; mkdir -p root/sys/devices/system/cpu "
                     "root/proc/sys/kernel/random root/dev && cd root && "
                     "echo 0-3 >sys/devices/system/cpu/online && "
                     "echo first-boot >proc/sys/kernel/random/boot_id");
}

void add_memguard(int cpu_count)
{
    expect_status(
        0,
        "table() { printf 'cpu  |budget (MB/s)\\t RT?\\n-------------------------------\\n'\n"
        "  for i in $(seq 0 %d); do printf \"CPU$i: $1\\t No\\n\"; done; }\n"
        "mkdir -p " MEMGUARD " root/sys/module/memguard/parameters\n"
        "table '16384 (1000MB/s)' >" MEMGUARD "/read_limit\n"
        "table '8192 (500MB/s)' >" MEMGUARD "/write_limit\n"
        "printf 'reclaim: 0\\nexclusive: 0\\nactive: 0-3\\n' >" MEMGUARD "/control\n"
        "echo 0-%d >root/sys/devices/system/cpu/online\n"
        "cd root/sys/module/memguard/parameters; echo 1000 >g_period_us\n"
        "echo 0x000017 >g_read_counter_id; echo 24 >g_write_counter_id",
        cpu_count - 1, cpu_count - 1);
}

uint32_t register_at(uint64_t address)
{
    int fd = open("root/dev/mem", O_RDONLY);
    uint32_t value = 0;

    assert_int_equal(pread(fd, &value, sizeof(value), (off_t)address), sizeof(value));
    close(fd);
    return value;
}

void set_register(uint64_t address, uint32_t value)
{
    int fd = open("root/dev/mem", O_WRONLY);

    assert_int_equal(pwrite(fd, &value, sizeof(value), (off_t)address), sizeof(value));
    close(fd);
}

void add_s32v234(void)
{
    expect_status(0,
                  "mkdir -p root/sys/firmware/devicetree/base && truncate -s %d root/dev/mem && "
                  "printf 'fsl,s32v234-evb\\0fsl,s32v234\\0' "
                  ">root/sys/firmware/devicetree/base/compatible",
                  REGISTERS + REGISTER_BYTES);
    /* Of apex0: limits on outstanding transactions and on both channels together, and a rate. */
    set_register(0x4001648c, 0x64);
    set_register(0x400164ac, 0x7ff00000);
}

void add_jailhouse(const char *dialect)
{
    expect_status(0,
                  "cd root; mkdir -p usr/sbin hypervisor sys/devices/jailhouse/cells/0 "
                  "sys/devices/jailhouse/cells/1 && cp $SOURCE/tests/apply/standin/jailhouse "
                  "usr/sbin && echo %s >dialect && cd sys/devices/jailhouse && echo 1 >enabled && "
                  "echo 0-2 >cells/0/cpus_assigned_list && echo 3 >cells/1/cpus_assigned_list",
                  dialect);
}

void add_resctrl(const char *unit)
{
    bool amd = strcmp(unit, "amd") == 0;
    bool mib = strcmp(unit, "mib") == 0;
    const char *most = amd ? "2048" : mib ? "4294967295" : " 100";

    expect_status(0,
                  "mkdir -p " RESCTRL "/info/MB " RESCTRL "/info/L3 " RESCTRL "/mon_groups\n"
                  "echo 'resctrl /sys/fs/resctrl resctrl rw,relatime%s 0 0' >root/proc/mounts\n"
                  "printf 'processor: 0\\nvendor_id: %s\\ncpu family: 6\\nmodel: 1\\n' "
                  ">root/proc/cpuinfo\n"
                  "cd " RESCTRL "; echo 0-3 >cpus_list\n"
                  "printf '  SMBA:0=7;2=7\\n    L3:0=7ff;2=7ff\\n    MB:0=%s;2=%s\\n' >schemata\n"
                  "echo %d >info/MB/bandwidth_gran; echo %d >info/MB/min_bandwidth\n"
                  "echo 8 >info/MB/num_closids; echo 16 >info/L3/num_closids",
                  mib ? ",mba_MBps" : "", amd ? "AuthenticAMD" : "GenuineIntel", most, most,
                  amd ? 1 : 10, amd ? 0 : 10);
}

void write_plan(const char *body)
{
    char text[8192];

    snprintf(text, sizeof(text), PLAN_HEAD "%sholds: yes\n", body);
    write_text_file("plan.yaml", text);
}

static void list_registers(void)
{
    static uint32_t words[REGISTER_BYTES / sizeof(uint32_t)];
    int fd = open("root/dev/mem", O_RDONLY);
    ssize_t bytes = pread(fd, words, sizeof(words), REGISTERS);

    for (ssize_t i = 0; i * 4 < bytes; i++) {
        if (words[i])
            fprintf(listing, "%zx: %x\n", i * 4, words[i]);
    }
    close(fd);
}

static int list_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    struct file_contents contents = {0};
    struct rtfit_error error;

    (void)status;
    (void)place;
    if (strcmp(path, "root/run") == 0 || strcmp(path, "root/usr") == 0)
        return FTW_SKIP_SUBTREE;
    if (strcmp(path, "root/dev/mem") == 0)
        list_registers();
    else if (kind == FTW_F)
        assert_ok(file_read(path, 1 << 20, &contents, &error), error);
    fprintf(listing, "%s: %s\n", path, contents.bytes ? contents.bytes : "");
    free(contents.bytes);
    return FTW_CONTINUE;
}

static char *list_machine(void)
{
    char *text;
    size_t size;

    listing = open_memstream(&text, &size);
    assert_int_equal(nftw("root", list_entry, 16, FTW_PHYS | FTW_ACTIONRETVAL), 0);
    fclose(listing);
    return text;
}

void remember_machine(void)
{
    free(remembered);
    remembered = list_machine();
}

void assert_machine_as_remembered(void)
{
    static char *now;

    free(now);
    now = list_machine();
    assert_string_equal(now, remembered);
}

void assert_nothing_applied(void)
{
    assert_machine_as_remembered();
    assert_int_not_equal(access(JOURNAL, F_OK), 0);
}

void assert_output(const char *command, const char *expected)
{
    assert_string_equal(expect_status(0, "%s", command).out, expected);
}
