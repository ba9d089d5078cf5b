"""The commands that `restore` prints, pasted into a shell with real kubectl and jq, after random edits of aws-auth.

`RESTORE_SEEDS=300` tries more seeds than the usual run has time for.
"""

import json
import os
from random import Random

import pytest

from cluster.random_aws_auth import (
    BREAKING_EDITS,
    EDITS,
    KEYS,
    MASTERS,
    NAMES,
    NEWCOMERS,
    NODES,
    PEOPLE,
    ROLES,
    USERS,
    AwsAuth,
    Row,
    Section,
    access_of,
    breaks_the_cluster,
    parse,
    user_arn,
)
from support.monitor import SWEEP, WATCH
from support.real_cluster import ARN

SEEDS = int(os.environ.get("RESTORE_SEEDS", "16"))
SHELLS = {"sh": ["sh"], "bash": ["bash"], "interactive bash": ["bash", "--norc", "-i"]}
COMMAND_INDENT = " " * 6
METADATA = {"labels": {"team": "platform"}, "annotations": {"example.com/note": "it's `ours`"}}
OTHER_KEYS = {"notes": "Ask zoë: $(first)\r\n"}
ADMIN = Row(f"{ARN}admin", "admin", (MASTERS,))


class Monitored:
    """The real cluster, with a monitor that looks at it only when it is told to."""

    def __init__(self, cluster, monitor, emulator):
        self.cluster = cluster
        self.monitor = monitor
        self.ledger = {"AUDITOR_TABLE": monitor.table, "AWS_ENDPOINT_URL_DYNAMODB": emulator.url}

    def begin_with(self, data):
        self.write(data)
        self.monitor.news(SWEEP)

    def write(self, data):
        self.cluster.replace(data | OTHER_KEYS, **METADATA)

    def delete(self):
        self.cluster.must("delete", "configmap", "aws-auth", "--ignore-not-found")

    def look(self):
        self.monitor.news(WATCH)

    def restore(self, *flags):
        done = self.cluster.aws.run("restore", "prod", *flags, **self.ledger)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def steps(self, *flags):
        return json.loads(self.restore("--format", "json", *flags))["steps"]

    def paste(self, step, shell="sh"):
        return self.cluster.run("\n".join(step["commands"]), SHELLS[shell])

    def follow(self, step, shell="sh"):
        done = self.paste(step, shell)
        assert done.returncode == 0, done.stderr[-2000:]

    def access(self):
        return access_of(self.cluster.data())


@pytest.fixture
def prod(cluster, start, emulator, monkeypatch):
    # Like the cluster's creator, the caller gets in whatever becomes of the rows.
    monkeypatch.setattr(cluster, "is_administrator_calling", True)
    cluster.set_up(None, more_roles=PEOPLE + NEWCOMERS)
    return Monitored(cluster, start(), emulator)


class Incident:
    """A good aws-auth that the monitor has stored, then one to four edits. The monitor sees only some of them."""

    def __init__(self, prod, seed):
        self.prod = prod
        self.random = Random(seed)
        self.shell = self.random.choice(list(SHELLS))
        self.aws_auth = AwsAuth(self.random)
        self.good = self.aws_auth.data()
        assert not breaks_the_cluster(self.good)
        prod.begin_with(self.good)
        self.seen = [self.good]
        print("good:", self.good)

        for edits in [BREAKING_EDITS, *[EDITS] * self.random.randint(0, 3)]:
            name = self.aws_auth.edit(edits)
            self.write()
            is_seen = self.random.random() < 0.6
            if is_seen:
                prod.look()
                self.seen.append(self.aws_auth.data())
            print(f"{name}, {'seen' if is_seen else 'missed'}:", self.aws_auth.data())

    def write(self):
        if self.aws_auth.exists:
            self.prod.write(self.aws_auth.data())
        else:
            self.prod.delete()

    def expected_access(self):
        """Everyone of the good version as they were, and everyone who has been added since.

        Of a key that does not parse, nobody can know more than what the monitor last saw in it while it did.
        """
        newest_first = [self.aws_auth.data(), *reversed(self.seen)]
        legible = {}
        for key in KEYS:
            texts = [data.get(key, "") for data in newest_first]
            legible[key] = next(text for text in texts if parse(text) is not None)
        return access_of(legible) | access_of(self.good)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_lost_and_damaged_rows_come_back_and_new_rows_stay(prod, seed):
    incident = Incident(prod, seed)
    before = incident.aws_auth.data()
    [step] = prod.steps()
    prod.follow(step, incident.shell)

    restored = prod.cluster.config_map()
    after = restored["data"]
    assert access_of(after) == incident.expected_access()
    for key, text in before.items():
        if parse(text) is None and after[key] != text:
            assert f"`{key}` does not parse" in step["summary"]
    if incident.aws_auth.exists:
        assert {key: after[key] for key in OTHER_KEYS} == OTHER_KEYS
        assert {key: restored["metadata"][key] for key in METADATA} == METADATA

    if incident.random.random() < 0.5:
        prod.look()
    assert prod.steps() == []

    prod.paste(step, incident.shell)
    assert prod.cluster.data() == after


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_a_row_that_is_added_between_printing_and_pasting_is_never_lost(prod, seed):
    incident = Incident(prod, f"late row {seed}")
    [step] = prod.steps()
    if incident.random.random() < 0.3:
        incident.aws_auth.restyle()
    newcomer = incident.aws_auth.add_a_row()
    incident.write()
    before = prod.cluster.data()
    print("late row:", before)

    if prod.paste(step, incident.shell).returncode == 0:
        after = prod.cluster.data()
        assert any(newcomer in text for text in after.values())
        assert access_of(after).get(newcomer) == access_of(before).get(newcomer)
        assert access_of(after).items() >= access_of(incident.good).items()
    else:
        assert prod.cluster.data() == before
        # There are none if the late edit has mended the YAML, and nothing else was wrong.
        for step in prod.steps():
            prod.follow(step, incident.shell)
        assert prod.access() == incident.expected_access()


def with_rows(*rows, **style):
    return {ROLES: Section(list(rows), **style).text(ROLES)}


def many_users(count):
    rows = [
        Row(user_arn(f"user-{number}"), f"user-{number}", ("viewers", "it's $(not) run")) for number in range(count)
    ]
    return {USERS: Section(rows).text(USERS)}


@pytest.mark.parametrize(("left", "shell"), [(0, "bash"), (1, "sh")], ids=["whole key", "beside other rows"])
def test_more_rows_come_back_than_fit_in_one_argument(prod, left, shell):
    good = with_rows(*NODES, ADMIN) | many_users(2700)
    assert len(good[USERS]) > 300_000
    prod.begin_with(good)
    prod.write(with_rows(ADMIN) | many_users(left))
    prod.look()

    [step] = prod.steps()
    prod.follow(step, shell)
    assert prod.access() == access_of(good)


def test_many_rows_come_back_after_kubectl_apply_has_dropped_them(prod):
    """`apply` leaves an annotation with a copy of the object, and annotations can hold only 256 KiB."""
    good = with_rows(*NODES, ADMIN) | many_users(2700)
    prod.begin_with(good)
    prod.cluster.write(with_rows(ADMIN) | many_users(0))

    [step] = prod.steps()
    prod.follow(step)
    assert prod.access() == access_of(good)


def test_people_come_back_after_only_the_nodes_were_put_back_by_hand(prod):
    good = with_rows(*NODES, ADMIN) | many_users(2)
    prod.begin_with(good)
    for data in [with_rows(ADMIN), with_rows(ADMIN, *NODES)]:
        prod.write(data)
        prod.look()

    [step] = prod.steps()
    prod.follow(step)
    assert prod.access() == access_of(good)


def test_a_row_that_went_with_its_key_stays_away_when_the_key_returns_broken(prod):
    good = with_rows(*NODES, ADMIN)
    prod.begin_with(good)
    for data in [with_rows(ADMIN) | many_users(1), with_rows(ADMIN), with_rows(ADMIN) | {USERS: "- [unclosed\n"}]:
        prod.write(data)
        prod.look()

    [step] = prod.steps()
    prod.follow(step)
    assert prod.access() == access_of(good)


def test_the_commands_can_be_copied_from_the_text_for_a_terminal(prod):
    people = [Row(ARN + role, name, (name,)) for role, name in zip(PEOPLE + NEWCOMERS, NAMES, strict=False)]
    good = with_rows(*NODES, ADMIN, *people, layout="commented", line_end="\r\n")
    prod.begin_with(good)
    prod.delete()

    lines = [line for line in prod.restore().splitlines() if line.startswith(COMMAND_INDENT)]
    prod.follow({"commands": lines}, "interactive bash")
    assert prod.cluster.data() == good


def test_a_group_that_a_damaged_row_gains_before_pasting_spoils_no_other_row(prod):
    """The damaged row's old text is still there, as the start of its new text."""
    ana = Row(f"{ARN}person-0", "ana")
    newcomer = Row(f"{ARN}newcomer-0", "newcomer")
    prod.begin_with(with_rows(*NODES, ADMIN, ana))
    prod.write(with_rows(ADMIN, Row(ana.arn, "ana", ("one",)), newcomer))
    [step] = prod.steps()
    prod.write(with_rows(ADMIN, Row(ana.arn, "ana", ("one", "two")), newcomer))

    prod.paste(step)
    assert prod.access().items() >= access_of(with_rows(ADMIN, newcomer)).items()


def test_a_lost_row_and_a_new_row_may_both_have_an_emoji(prod):
    """JSON escapes one as two surrogates, which YAML refuses."""
    lost = [*NODES, Row(ADMIN.arn, "🔑", ADMIN.groups)]
    newcomer = Row(f"{ARN}newcomer-0", "🔑")
    prod.begin_with(with_rows(*lost))
    prod.write(with_rows(newcomer))

    [step] = prod.steps()
    prod.follow(step)
    assert prod.access() == access_of(with_rows(*lost, newcomer))
