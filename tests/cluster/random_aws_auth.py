"""Random versions of aws-auth, random edits of them, and a reader that owes nothing to the auditor's."""

import copy
import json
from dataclasses import dataclass, field, replace

import yaml

from support.real_cluster import ARN
from support.world import ACCOUNT

ROLES, USERS, ACCOUNTS = KEYS = ("mapRoles", "mapUsers", "mapAccounts")
ARN_FIELDS = {ROLES: "rolearn", USERS: "userarn"}
MASTERS = "system:masters"

PEOPLE = [f"person-{number}" for number in range(14)]
NEWCOMERS = [f"newcomer-{number}" for number in range(20)]
NAMES = [
    "ana",
    "dev:{{SessionName}}",
    "o'neil",
    'the "boss"',
    "`id`",
    "$(echo no)",
    "$HOME ${old}",
    "back\\slash\\n \\(.)",
    "100%s!!",
    "zoë 管理者 🔑",
    "a: b # c",
    "[x], {y}",
    "two\nlines",
    "tab\there",
    " padded ",
    "null",
    "007",
]


@dataclass(frozen=True)
class Row:
    arn: str
    username: str = ""
    groups: tuple = ()


def node_row(role):
    return Row(ARN + role, "system:node:{{EC2PrivateDNSName}}", ("system:bootstrappers", "system:nodes"))


def user_arn(name):
    return f"arn:aws:iam::{ACCOUNT}:user/{name}"


NODES = [node_row("node"), node_row("other")]


def access_of(data):
    """Who gets in, as the authenticator has it: each ARN's username and groups, and each account's id.

    A key that does not parse counts for nothing. In a key the last row wins, and `mapRoles` wins over `mapUsers`.
    """
    access = {}
    for key in (USERS, ROLES):
        for row in parse(data.get(key, "")) or []:
            if arn := row.get(ARN_FIELDS[key]):
                access[arn.lower()] = (row.get("username", ""), frozenset(row.get("groups", [])))
    return access | dict.fromkeys(parse(data.get(ACCOUNTS, "")) or [], "account")


def parse(text):
    """`None` if the text does not parse."""
    try:
        return yaml.load(text, yaml.CSafeLoader) or []
    except yaml.YAMLError:
        return None


def breaks_the_cluster(data):
    access = access_of(data)
    has_nodes = all(access.get(node.arn) == (node.username, set(node.groups)) for node in NODES)
    has_administrator = any(MASTERS in identity[1] for identity in access.values())
    return not (has_nodes and has_administrator)


def dump(items, **options):
    return yaml.safe_dump(items, sort_keys=False, allow_unicode=True, **options)


def indented(items):
    return "".join(f"  {line}\n" for line in dump(items).splitlines())


def commented(items):
    rows = [f"# Row {number}: it's `kept` by $(hand)\n{dump([item])}" for number, item in enumerate(items)]
    return "# Managed by hand\n" + "\n".join(rows) + "# The end\n"


LAYOUTS = {
    "block": dump,
    "indented": indented,
    "commented": commented,
    "document": lambda items: dump(items, explicit_start=True),
    "quoted": lambda items: dump(items, default_style='"'),
    "inline groups": lambda items: dump(items, default_flow_style=None),
    "flow": lambda items: dump(items, default_flow_style=True),
    "json": lambda items: json.dumps(items, ensure_ascii=False) + "\n",
    "pretty json": lambda items: json.dumps(items, ensure_ascii=False, indent=2) + "\n",
}
# Lines that spoil the text after them, whatever its layout.
SYNTAX_ERRORS = ["\t- a tab\n", "- [[unclosed\n", "- rolearn: a: b\n"]


@dataclass
class Section:
    """One key of aws-auth. In `mapAccounts`, a row has the account's id for an ARN."""

    rows: list = field(default_factory=list)
    layout: str = "block"
    line_end: str = "\n"
    has_final_newline: bool = True
    syntax_error: str = ""

    def text(self, key):
        if key == ACCOUNTS:
            items = [row.arn for row in self.rows]
        else:
            items = [
                {ARN_FIELDS[key]: row.arn, "username": row.username, "groups": list(row.groups)} for row in self.rows
            ]
        text = self.syntax_error + LAYOUTS[self.layout](items)
        if not self.has_final_newline:
            text = text.removesuffix("\n")
        return text.replace("\n", self.line_end)


class AwsAuth:
    """It starts as a good version. Each method in `EDITS` changes it at random."""

    def __init__(self, random):
        self.random = random
        self.exists = True
        self.sections = {}
        self.unused_names = list(NEWCOMERS)

        people = random.sample(PEOPLE, random.choice([0, 2, 5, len(PEOPLE)]))
        administrator = Row(f"{ARN}admin", random.choice(NAMES), (MASTERS, *self._groups()))
        for row in [*NODES, administrator, *(self._person(ARN + name) for name in people)]:
            self._insert(ROLES, row)
        for name in random.sample(["ana", "Bo", "cy"], random.randint(0, 3)):
            self._insert(USERS, self._person(user_arn(name)))
        for account in random.sample(["111122223333", "444455556666"], random.randint(0, 2)):
            self._insert(ACCOUNTS, Row(account))

        rows = self.sections[ROLES].rows
        if random.random() < 0.3:
            self._insert(ROLES, random.choice(rows))
        if random.random() < 0.2:
            # A later row for the same role overrides this one.
            rows.insert(0, self._person(random.choice(rows).arn))
        self.restyle()

    def data(self):
        return {key: section.text(key) for key, section in self.sections.items()}

    def edit(self, edits):
        """Makes one of the edits so that the cluster is broken afterwards, and gives its name."""
        while True:
            chosen = self.random.choice(edits)
            for _ in range(20):
                before = copy.deepcopy((self.exists, self.sections, self.unused_names))
                chosen(self)
                if breaks_the_cluster(self.data()):
                    return chosen.__name__
                self.exists, self.sections, self.unused_names = before

    def drop_rows(self):
        for rows in [section.rows for section in self.sections.values()]:
            rows[:] = [row for row in rows if self.random.random() < 0.6]

    def change_groups(self):
        for rows, index in self._some_rows(2):
            rows[index] = replace(rows[index], groups=self._groups())

    def change_usernames(self):
        for rows, index in self._some_rows(2):
            rows[index] = replace(rows[index], username=self.random.choice(NAMES))

    def damage_many_rows(self):
        for rows, index in self._some_rows(15):
            rows[index] = self._person(rows[index].arn)

    def add_conflicting_row(self):
        for rows, index in self._some_rows(1):
            rows.append(self._person(rows[index].arn))

    def blank_an_arn(self):
        for rows, index in self._some_rows(1):
            rows[index] = replace(rows[index], arn="")

    def break_the_yaml(self):
        self._section(self.random.choice(KEYS)).syntax_error = self.random.choice(SYNTAX_ERRORS)

    def delete_a_key(self):
        self.sections.pop(self.random.choice(KEYS), None)

    def delete_the_config_map(self):
        self.exists = False
        self.sections = {}

    def overwrite_with_a_new_row(self):
        self.sections = {}
        self.add_a_row()

    def add_a_row(self):
        """Gives the new row's ARN, or its account's id."""
        name = self.unused_names.pop()
        key = self.random.choice([ROLES, ROLES, ROLES, USERS, ACCOUNTS])
        if key == ACCOUNTS:
            row = Row(f"7777888899{len(self.unused_names):02}")
        else:
            row = self._person(ARN + name if key == ROLES else user_arn(name))
        self._insert(key, row)
        return row.arn

    def add_rows(self):
        for _ in range(self.random.randint(1, 4)):
            self.add_a_row()

    def move_a_row_between_keys(self):
        for rows, index in self._some_rows(1):
            is_in_roles = rows is self._section(ROLES).rows
            self._insert(USERS if is_in_roles else ROLES, rows.pop(index))

    def restyle(self):
        for section in self.sections.values():
            section.layout = self.random.choice(list(LAYOUTS))
            section.line_end = self.random.choice(["\n", "\n", "\n", "\r\n"])
            section.has_final_newline = self.random.random() < 0.7
            section.syntax_error = ""

    def _groups(self):
        return tuple(self.random.sample(NAMES, self.random.randint(0, 2)))

    def _person(self, arn):
        return Row(arn, self.random.choice(NAMES), self._groups())

    def _section(self, key):
        self.exists = True
        return self.sections.setdefault(key, Section())

    def _insert(self, key, row):
        rows = self._section(key).rows
        rows.insert(self.random.randint(0, len(rows)), row)

    def _some_rows(self, most):
        """Rows of roles and users, each as its list and its index there."""
        lists = [self.sections[key].rows for key in ARN_FIELDS if key in self.sections]
        places = [(rows, index) for rows in lists for index in range(len(rows))]
        return self.random.sample(places, min(most, len(places)))


BREAKING_EDITS = [
    AwsAuth.drop_rows,
    AwsAuth.change_groups,
    AwsAuth.change_usernames,
    AwsAuth.damage_many_rows,
    AwsAuth.add_conflicting_row,
    AwsAuth.blank_an_arn,
    AwsAuth.break_the_yaml,
    AwsAuth.delete_a_key,
    AwsAuth.delete_the_config_map,
    AwsAuth.overwrite_with_a_new_row,
]
# Keeping new rows is half of what `restore` promises, so adding them is the likeliest edit.
EDITS = [*BREAKING_EDITS, *[AwsAuth.add_rows] * 5, *[AwsAuth.move_a_row_between_keys, AwsAuth.restyle] * 2]
