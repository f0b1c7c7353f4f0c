/* Every node runs this: a ping-pong, a shared counter and a halo exchange. Node 0 prints the results. */
#include <stddef.h>

#include "cores_rdma.h"

#define NODES CORES_RDMA_ENDPOINTS
#define REGISTERS 0x10000000
#define CONSOLE (*(volatile unsigned *)0x20000000)
#define KEY 0x5a70
#define ENTRIES 8
#define ROUNDS 4
#define TICKETS 10
#define CELLS 8
#define STEPS 3

/* What a node opens to the others. */
typedef struct {
    uint32_t ball, counter;
    /* By step and side: the nearest cell of that neighbour, and whether it has come. */
    uint32_t halo[STEPS][2], has_halo[STEPS][2];
} Shared;

/* What each sends to node 0 at the end. */
typedef struct {
    uint32_t tickets, cells[CELLS];
} Result;

#define AT(node, field) ((rdma_place){node, KEY, offsetof(Shared, field)})

static volatile Shared shared;
static rdma port;
static rdma_work work[ENTRIES];
static rdma_completion completions[ENTRIES];
static rdma_receive receives[ENTRIES];
static Result own, results[NODES];

static void print(const char *text) {
    while (*text) CONSOLE = *text++;
}

static void print_number(unsigned number) {
    if (number >= 10) print_number(number / 10);
    CONSOLE = '0' + number % 10;
}

static unsigned now(void) {
    unsigned cycles;
    __asm__ volatile(".insn i 0x73, 2, %0, zero, -1024" : "=r"(cycles)); /* rdcycle */
    return cycles;
}

static void post(unsigned op, unsigned flags, rdma_place to, const void *bytes, uint32_t length) {
    rdma_piece piece = {bytes, length};
    while (!rdma_post(&port, op, flags, to, &piece, 1)) rdma_poll(&port);
}

/* Nodes 0 and 1 pass a number to and fro by the short path. Gives the cycles of a round trip. */
static unsigned ping_pong(unsigned node) {
    unsigned began = 0;
    for (unsigned round = 1; node < 2 && round <= ROUNDS + 1; round++) {
        if (node == 0) rdma_store32(&port, AT(1, ball), round);
        while (shared.ball != round) {}
        if (node == 1) rdma_store32(&port, AT(0, ball), round);
        if (round == 1) began = now();
    }
    return (now() - began) / ROUNDS;
}

/* One step of a ring of cells, of which these are `count`, between `left` and `right`. */
static void smooth(uint32_t *cells, unsigned count, uint32_t left, uint32_t right) {
    for (unsigned k = 0; k < count; k++) {
        uint32_t old = cells[k];
        cells[k] = (left + 2 * old + (k + 1 < count ? cells[k + 1] : right)) / 4;
        left = old;
    }
}

/* A fence keeps each flag behind its cell. */
static int exchange_halos(unsigned node) {
    static const uint32_t yes = 1;
    unsigned neighbours[2] = {(node + 1) % NODES, (node + NODES - 1) % NODES}, is_right = 1;
    for (unsigned step = 0; step < STEPS; step++) {
        for (unsigned side = 0; side < 2; side++) {
            post(RDMA_PUT, 0, AT(neighbours[side], halo[step][side]), &own.cells[side ? 0 : CELLS - 1], 4);
            post(RDMA_PUT, RDMA_FENCE, AT(neighbours[side], has_halo[step][side]), &yes, 4);
        }
        is_right &= rdma_drain(&port) == RDMA_OK;
        while (!shared.has_halo[step][0] || !shared.has_halo[step][1]) {}
        smooth(own.cells, CELLS, shared.halo[step][0], shared.halo[step][1]);
    }
    return is_right;
}

static uint32_t first_value(unsigned cell) { return (cell % 5) << 10; }

/* Compares the messages with the same steps done on one node, and the tickets with 0, 1, 2 and so on. */
static int check(void) {
    static uint32_t whole[NODES * CELLS];
    unsigned tickets = 0, is_right = shared.counter == NODES * TICKETS;
    for (unsigned k = 0; k < NODES * CELLS; k++) whole[k] = first_value(k);
    for (unsigned step = 0; step < STEPS; step++)
        smooth(whole, NODES * CELLS, whole[NODES * CELLS - 1], whole[0]);
    for (unsigned k = 0; k < NODES; k++) {
        rdma_receive message;
        while (!rdma_poll_receive(&port, &message)) {}
        tickets += results[k].tickets;
        for (unsigned cell = 0; cell < CELLS; cell++)
            is_right &= results[k].cells[cell] == whole[message.source * CELLS + cell];
    }
    return is_right && tickets == NODES * TICKETS * (NODES * TICKETS - 1) / 2;
}

void run(void) {
    unsigned node = CONSOLE;
    rdma_open(&port, REGISTERS, ENTRIES, work, completions, receives);
    for (unsigned k = 0; k < NODES; k++) rdma_post_receive(&port, &results[k], sizeof(Result));
    rdma_register(&port, KEY, &shared, sizeof shared, RDMA_RIGHT_READ | RDMA_RIGHT_WRITE | RDMA_RIGHT_ATOMIC);
    /* A node that has not come this far refuses the key. */
    for (unsigned other = 0; other < NODES; other += rdma_short_status(&port) == RDMA_OK)
        rdma_load32(&port, AT(other, ball));

    unsigned round_trip = ping_pong(node);
    for (unsigned k = 0; k < TICKETS; k++) own.tickets += rdma_atomic32(&port, RDMA_ADD, AT(0, counter), 1, 0);
    for (unsigned k = 0; k < CELLS; k++) own.cells[k] = first_value(node * CELLS + k);
    own.tickets += !exchange_halos(node) || rdma_short_status(&port) != RDMA_OK;
    post(RDMA_SEND, 0, (rdma_place){0}, &own, sizeof own);
    if (node != 0) return;

    while (shared.counter < NODES * TICKETS) {}
    int is_right = check();
    print("A round trip takes ");
    print_number(round_trip);
    print(" cycles. The counter is at ");
    print_number(shared.counter);
    print(is_right ? ", and the cells are right.\n" : ", and something is WRONG.\n");
}

__attribute__((naked, section(".init"))) void _start(void) { __asm__("call run\n ebreak"); }
