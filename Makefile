STACK ?= eks-role-auditor
ARCH ?= x86_64
CONFIG ?= infra/auditor.toml
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
ZIP := dist/eks-role-auditor/bootstrap.zip
PYTEST := .tools/test/bin/pytest
TERRAFORM := terraform=terraform \
	plugins/registry.terraform.io/hashicorp/aws=terraform-provider-aws \
	plugins/registry.terraform.io/hashicorp/kubernetes=terraform-provider-kubernetes
CLUSTER := etcd=etcd kube-apiserver=kubernetes-server kubectl=kubernetes-client jq=jq
export AUDITOR := $(TARGET)/debug/eks-role-auditor
PYTHON_SOURCE := scripts/deploy scripts/deployment scripts/set-zip-modes
# make accepts any variable, so scripts/deploy gets their names, to catch a misspelt one.
GIVEN_TO_MAKE := $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),$(name)))
DEPLOY := PATH="$(CURDIR)/.tools/deploy/bin:$$PATH" GIVEN_TO_MAKE="$(strip $(GIVEN_TO_MAKE))" scripts/deploy

.PHONY: demo build test test-cluster test-terraform test-cdk lint fuzz bench generate docs package
.PHONY: check-deploy deploy deploy-members connect-slack disconnect-slack undeploy

demo: ## Audit a built-in sample account
	cargo run --locked -- demo

build:
	cargo build --locked

test: build .tools/test/ready .tools/deploy/ready .tools/sarif.json ## Unit, HTTP, end-to-end and deployment tests; needs only Rust and Python
	cargo test --locked
	$(PYTEST) tests --ignore tests/cluster --ignore tests/terraform --ignore tests/cdk

test-cluster: build .tools/test/ready ## The aws-auth fixes, `grant` and the Kubernetes reads, against a real kube-apiserver
	scripts/with-tools $(CLUSTER) -- $(PYTEST) tests/cluster

test-terraform: build .tools/test/ready ## Real Terraform plans, and the module
	scripts/with-tools $(TERRAFORM) $(CLUSTER) -- $(PYTEST) tests/terraform

test-cdk: build .tools/test/ready .tools/cdk/ready ## Change sets of templates that the real CDK synthesizes
	scripts/with-tools node=nodejs -- $(PYTEST) tests/cdk

lint: .tools/test/ready
	cargo fmt --check
	cargo clippy --locked --all-targets -- --deny warnings
	.tools/test/bin/ruff check --config tests/ruff.toml tests $(PYTHON_SOURCE)
	.tools/test/bin/ruff format --config tests/ruff.toml --check tests $(PYTHON_SOURCE)
	.tools/test/bin/mypy --strict --ignore-missing-imports --scripts-are-modules $(PYTHON_SOURCE)
	.tools/test/bin/shellcheck scripts/check-glibc scripts/with-tools .ci/run
	.tools/test/bin/cfn-lint infra/*.yaml
	scripts/with-tools terraform=terraform -- terraform fmt -check -recursive infra tests
	scripts/with-tools cargo-deny=cargo-deny -- cargo-deny --locked check bans sources licenses

fuzz: ## The aws-auth reader's mutation test, for a million rounds
	FUZZ_ROUNDS=1000000 cargo test --locked no_mutation_panics

bench: .tools/test/ready ## The figures in docs/performance.md
	cargo build --locked --release
	AUDITOR=$(TARGET)/release/eks-role-auditor .tools/test/bin/python tests/bench.py
	AUDITOR=$(TARGET)/release/eks-role-auditor .tools/test/bin/python tests/bench_growth.py

generate: build ## Rewrite the pages, IAM actions and event patterns that come from the code
	GENERATE=1 cargo test --locked --lib tests::generated
	$(AUDITOR) explain --format markdown >docs/rules.md
	$(AUDITOR) schema >docs/config.schema.json

docs: generate ## Another name for it

package: build .tools/package/ready ## The provided.al2023 zip; ARCH=arm64 needs that Rust target
	echo '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "aws-auth"}}' | $(AUDITOR) check - --config $(CONFIG) >/dev/null
	PATH="$(CURDIR)/.tools/package/bin:$$PATH" cargo lambda build --locked --profile dist --$(subst _,-,$(ARCH)) \
		--output-format zip --lambda-dir dist --include auditor.toml:$(CONFIG)
	scripts/set-zip-modes $(ZIP)
	scripts/check-glibc $(ZIP)

check-deploy: .tools/deploy/ready ## Check the settings of `make deploy`, and change nothing
	$(DEPLOY) check $(STACK) Architecture=$(ARCH) $(value PARAMETERS)

deploy: check-deploy package ## PARAMETERS="AlertEmail=..." FORWARD_FROM="eu-west-2 ..."
	$(DEPLOY) auditor $(STACK) Architecture=$(ARCH) $(value PARAMETERS)

deploy-members: .tools/deploy/ready ## PARAMETERS="OrganizationalUnits=... MemberRegions=..."
	$(DEPLOY) members $(STACK) $(value PARAMETERS)

connect-slack: .tools/deploy/ready ## CHANNEL=C0123456789, which Amazon Q already serves
	$(DEPLOY) connect-slack $(STACK) $(CHANNEL)

disconnect-slack: .tools/deploy/ready ## Undo that
	$(DEPLOY) disconnect-slack $(STACK)

undeploy: build .tools/deploy/ready ## Remove the stacks, and list the cluster grants that stay behind
	$(DEPLOY) remove $(STACK)

# The serde-sarif crate carries OASIS's schema, and cargo is at hand to fetch it.
.tools/sarif.json: | .tools/test/ready
	cargo info --quiet serde-sarif@0.8.0 >/dev/null
	cat "$$(ls "$${CARGO_HOME:-$$HOME/.cargo}"/registry/src/*/serde-sarif-0.8.0/src/schema.json | head -n 1)" >$@.new
	mv $@.new $@

.tools/%/ready: requirements/%.txt
	python3 -m venv .tools/$*
	.tools/$*/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
