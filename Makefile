.PHONY: run demo test test-agents bench build runner

NODGATE := target/release/nodgate
STATIC_RUNNER := cargo rustc --locked --bin nodgate-runner --features runner
STATIC := -- -C target-feature=+crt-static

# The first time, `init` asks for a repository. `make run REPO=PATH` names one.
run: build
	$(NODGATE) init --first-time $(if $(REPO),"$(REPO)") $(INIT)
	$(NODGATE) serve

demo: build
	$(NODGATE) demo

build:
	@sh tests/tools/install.sh run
	cargo build --release --locked

# The runner for containers, which lands beside nodgate.
runner:
	$(STATIC_RUNNER) --release $(STATIC)

bench: build
	NODGATE_BINARY="$(CURDIR)/$(NODGATE)" cargo test --locked --test e2e speed -- --ignored --nocapture --test-threads 1

test:
	@sh tests/tools/install.sh test
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --all-features --locked -- -D warnings
	git ls-files '*.sh' .ci/run | xargs shellcheck -x
	cd tests/tools && npm run --silent check
	@test -d ../shared/specs || echo "Skipped: the checks against the chat platforms' published APIs, which need ../shared/specs."
	$(STATIC_RUNNER) $(STATIC)
	cargo test --workspace --locked

# All six real agents. The first time, it downloads about 2 GB.
test-agents:
	@sh tests/tools/install.sh test
	cargo test --locked --test e2e agents:: -- --include-ignored --test-threads=3
