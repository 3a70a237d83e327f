/* A script is a short plan, written as a program for a GPU is: calls go on streams, and a stream
 * can wait for all that another has been given so far. Every rank follows the same script.
 * Its estimate is the longest path, on which the bytes of calls that share ports take turns. */
#pragma once

#include "sim/schedule/site.h"

/* The main stream computes. It is the last, so that a collective goes first in a tie. */
enum { TR_SIDE, TR_MAIN, TR_SCRIPT_STREAMS };

/* A whole buffer, or with a group, the rank's own block of its rows. */
typedef struct {
  int buffer;
  tr_group among;
} tr_operand;

#define TR_WITH(...)                                                                               \
  (const tr_operand[]){__VA_ARGS__}, (int)(sizeof((tr_operand[]){__VA_ARGS__}) / sizeof(tr_operand))

typedef struct tr_line tr_line;

typedef struct {
  tr_plan plan;
  tr_site site;
  TR_LIST(tr_line) lines;
  int64_t given[TR_SCRIPT_STREAMS];  /* lines on each stream */
  double ready_s[TR_SCRIPT_STREAMS]; /* when each is estimated to have run them */
  const tr_plan *beside;             /* the side stream's last call */
  double ports_free_s[TR_MAX_LEVELS];
} tr_script;

/* The script must last as long as the site's arena. */
void tr_script_start(tr_script *script, tr_site site, const char *name);

/* Takes a callee of the script's plan as it comes from its builder, and is false if that failed. */
bool tr_script_call(tr_script *script, int stream, const tr_callee *callee,
                    const tr_operand *operands, int count);

/* A free renaming, such as a library's collective has when it runs out of place. */
void tr_script_move(tr_script *script, int stream, tr_operand from, tr_operand to);

/* Runs the kernel on the main stream. */
void tr_script_run(tr_script *script, tr_kernel kernel, const tr_operand *operands, int count);

/* Adds `from` to the buffer `to`, on the main stream. */
void tr_script_add(tr_script *script, tr_operand from, int to);

void tr_script_wait(tr_script *script, int stream, int other);

/* What a call needs of the ports that it shares with every other call that reaches the same tier.
 * That is nothing where, as on a torus, each kind of group has links of its own. */
typedef struct {
  int tier;
  double busy_s;
} tr_port_use;
tr_port_use tr_estimate_ports(tr_site site, const tr_callee *callee);

/* The work, slowed by a collective that holds some of the chip's cores and runs for this long. */
tr_summary tr_crowded(tr_site site, tr_summary work, const tr_plan *collective, double beside_s);
