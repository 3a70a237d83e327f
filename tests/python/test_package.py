"""The package against the program, and against times worked out by hand.

The ideal machine's links have 1 us and 50 GB/s: 20 us a megabyte.
"""

import itertools
import json
import os
import shlex
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Any

import tilerank

PROGRAM = Path(tilerank.__file__).parents[2] / "tilerank"
JOB: dict[str, Any] = {"model": "llama3-8b", "global_batch": 32, "seq": 1024}
JOB_FLAGS = "--model llama3-8b --global-batch 32 --seq 1024"


def printed(command: str) -> Any:
    return json.loads(subprocess.check_output([PROGRAM, *shlex.split(command), "--json"]))


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)


class Sim(Case):
    def test_it_answers_as_the_program_does(self) -> None:
        self.assertEqual(
            tilerank.sim(
                "step",
                machine="h100-sxm",
                ranks=8,
                tp=2,
                sequence_parallel=True,
                train_tokens="1T",
                mtbf=timedelta(days=1000),
                checkpoint_time="1min",
                set={"fabric.0.latency": "2 us"},
                **JOB,
            ),
            printed(
                f"sim step {JOB_FLAGS} --machine h100-sxm --ranks 8 --tp 2 --sequence-parallel"
                " --train-tokens 1T --mtbf 24000h --checkpoint-time 60s"
                " --set 'fabric.0.latency=2 us'"
            ),
        )

    def test_a_kept_memo_changes_no_answer(self) -> None:
        choices = itertools.product(
            ["any", "megatron-2022", "torchtitan"], ["20+12", "12+20"], ["mlp", "core_attn"]
        )
        for framework, split, modules in choices:
            fields: dict[str, Any] = {
                "framework": framework,
                "layer_split": split,
                "recompute": "selective",
                "recompute_modules": modules,
                "fidelity": "estimate",
            }
            flags = " ".join(f"--{name} {value}" for name, value in fields.items())
            self.assertEqual(
                tilerank.sim("step", machine="h100-sxm", ranks=8, pp=2, **JOB, **fields),
                printed(f"sim step {JOB_FLAGS} --machine h100-sxm --ranks 8 --pp 2 {flags}"),
            )

    def test_a_changed_file_is_read_again(self) -> None:
        config = self.folder / "config.json"
        sizes = {"hidden_size": 512, "intermediate_size": 1024, "num_attention_heads": 8}
        for layers in (2, 4):
            config.write_text(
                json.dumps(
                    {"model_type": "llama", "vocab_size": 1024, "num_hidden_layers": layers} | sizes
                )
            )
            answer = tilerank.sim(
                "step", machine="ideal", model=config, ranks=1, global_batch=1, seq=128
            )
            self.assertEqual(answer["layers"], layers)

    def test_pass_has_an_underscore(self) -> None:
        answer = tilerank.sim("linear", machine="ideal", ranks=2, m=64, n=64, k=64, pass_="both")
        self.assertEqual(answer["pass"], "both")

    def test_mistakes_are_named(self) -> None:
        with self.assertRaisesRegex(tilerank.Error, "'kk'"):
            tilerank.sim("gemm", machine="ideal", m=8, n=8, kk=8)  # type: ignore[call-arg]
        with self.assertRaisesRegex(tilerank.Error, "NUL"):
            tilerank.sim("gemm", machine="ideal", m="8\0 9", n=8, k=8)
        with self.assertRaises(tilerank.Impossible):
            tilerank.sim("step", machine="h100-sxm", ranks=6, tp=3, **JOB)


class Explore(Case):
    def test_lists_answer_as_the_program_does(self) -> None:
        explored = tilerank.explore(
            machine=["h100-sxm", "a100-sxm"],
            ranks=[4, 8],
            price={"h100-sxm": 3, "a100-sxm": 1.5},
            train_tokens="10B",
            fidelity="estimate",
            top=1,
            **JOB,
        )
        self.assertEqual(
            explored,
            printed(
                f"explore {JOB_FLAGS} --machine h100-sxm,a100-sxm --ranks 4,8 --train-tokens 10B"
                " --price h100-sxm=3,a100-sxm=1.5 --fidelity estimate --top 1"
            ),
        )
        self.assertEqual([row["price"] for row in tilerank.best_rows(explored)], [3, 3, 1.5, 1.5])


class Predict(Case):
    def test_rows_keep_their_keys_and_their_order(self) -> None:
        rows: list[dict[str, object]] = [
            {"note": '#1, "a"\nb', "op": "all_gather", "ranks": 4.0, "bytes": "4MB"},
            {"op": "step", "ranks": 6, "tp": 3, "bytes": float("nan"), **JOB},
        ]
        with self.assertWarnsRegex(UserWarning, "^rows: not fields.*note"):
            gather, step = tilerank.predict(rows, machine="ideal")
        self.assertEqual(gather["note"], rows[0]["note"])
        self.assertAlmostEqual(gather["predicted_us"], 3 * (1 + 20))
        self.assertIsNone(step["predicted_us"])
        self.assertIn("tp", step["reason"])

    def test_a_mistake_names_its_row(self) -> None:
        rows = [{"op": "gemm", "m": m, "n": 8, "k": 8} for m in (8, "many")]
        with self.assertRaisesRegex(tilerank.Error, r"^rows\[1\]: m: 'many'"):
            tilerank.predict(rows, machine="ideal")
        with self.assertRaisesRegex(tilerank.Error, r"^rows\[1\] needs an op"):
            tilerank.predict([rows[0], {}], machine="ideal")
        with self.assertRaisesRegex(tilerank.Error, "a list of dicts"):
            tilerank.predict("rows.csv", machine="ideal")  # type: ignore[arg-type]


class Sweep(Case):
    def test_keywords_make_a_sweep(self) -> None:
        rows = tilerank.sweep(
            op="all_gather",
            machine="ideal",
            algorithm="ring",
            ranks=range(2, 5, 2),
            bytes={"from": "4MB", "to": "8MB", "times": 2},
            set={"fabric.0.latency": ["1 us", "3 us"]},
        )
        self.assertEqual(len(rows), 8)
        for row in rows:
            shard_us = row["bytes"] / row["ranks"] / 50e3
            self.assertAlmostEqual(
                row["time_us"], (row["ranks"] - 1) * (row["fabric.0.latency"] + shard_us)
            )
            self.assertIs(row["fits"], True)

    def test_ctrl_c_stops_it_and_keeps_its_rows(self) -> None:
        database = self.folder / "long.db"
        script = f"""
import signal, tilerank
signal.signal(signal.SIGINT, signal.default_int_handler)
sizes = {{"from": 1, "to": 3000, "step": 1}}
db = {str(database)!r}
tilerank.sweep(op="gemm", machine="h100-sxm", m=sizes, n=sizes, k=64, threads=1, db=db)
"""

        def count_rows() -> int:
            try:
                with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
                    return int(connection.execute("SELECT count(*) FROM answers").fetchone()[0])
            except sqlite3.Error:
                return 0

        with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as child:
            while child.poll() is None and not count_rows():
                time.sleep(0.05)
            os.kill(child.pid, signal.SIGINT)
            self.assertIn(b"KeyboardInterrupt", child.communicate()[1])
        self.assertTrue(0 < count_rows() < 3000**2)


class Fields(Case):
    def test_the_keywords_follow_the_table(self) -> None:
        from tilerank._fields import SweepFields

        asked = {field["name"] for field in tilerank.fields() if not field["answer"]}
        self.assertEqual({name.rstrip("_") for name in SweepFields.__annotations__}, asked)
        step = {field["name"]: field for field in tilerank.fields("step")}
        self.assertEqual((step["tp"]["type"], step["tp"]["default"]), (int, "1"))
        self.assertTrue(step["seq"]["required"])
        self.assertIn("full", step["recompute"]["choices"])
