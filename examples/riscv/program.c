/* Four cores add up the squares of 1 to 64. Each squares a quarter of the numbers, in the memory of
 * the other router. It then adds up the quarter of a core over there, and core 0 checks the total.
 *
 * Each memory has a copy of this program, so it keeps its shared data at fixed addresses. */
#include "cores_addresses.h"

#define CORES 4
#define SHARE 16
#define COUNT (CORES * SHARE)
#define STACK_BYTES 0x400

/* The upper half of each memory starts with this, and ends with two stacks. It is zero at power-on. */
typedef volatile struct {
    unsigned short squares[CORES][SHARE];
    unsigned char has_squares[CORES];
    unsigned sums[CORES];
} Shared;

static Shared *shared_near(unsigned core) {
    return (Shared *)((core < 2 ? CORES_BASE_RAM0 : CORES_BASE_RAM1) + CORES_SIZE_RAM0 / 2);
}

static void put(char letter) { *(volatile unsigned *)CORES_BASE_UART = letter; }

static void print(const char *text) {
    while (*text) put(*text++);
}

static void print_number(unsigned number) {
    if (number >= 10) print_number(number / 10);
    put('0' + number % 10);
}

/* A core knows which one it is by the stack that it was built with. */
void run(unsigned stack) {
    unsigned core = 2 * (stack > CORES_BASE_RAM1) + stack / STACK_BYTES % 2;
    unsigned partner = core ^ 2, sum = 0;
    Shared *near = shared_near(core), *far = shared_near(partner);

    for (unsigned k = 0, number = core * SHARE + 1; k < SHARE; k++, number++)
        far->squares[core][k] = number * number;
    far->has_squares[core] = 1;

    while (!near->has_squares[partner]) {}
    for (unsigned k = 0; k < SHARE; k++) sum += near->squares[partner][k];
    shared_near(0)->sums[core] = sum;
    if (core != 0) return;

    unsigned total = 0;
    for (unsigned k = 0; k < CORES; k++) {
        while (!near->sums[k]) {}
        total += near->sums[k];
    }
    /* A read across the fabric, of what this core has written there. */
    int is_right = total == COUNT * (COUNT + 1) * (2 * COUNT + 1) / 6 && far->squares[0][2] == 9;
    print("The squares of 1 to 64 add up to ");
    print_number(total);
    print(is_right ? ", which is right.\n" : ", which is WRONG.\n");
}

__attribute__((naked, section(".init"))) void _start(void) {
    __asm__("mv a0, sp\n call run\n ebreak");
}
