.PHONY: run demo test bench build

NODGATE := target/release/nodgate

# The first time, `init` asks for a repository. `make run REPO=PATH` names one.
run: build
	$(NODGATE) init --first-time $(if $(REPO),"$(REPO)") $(INIT)
	$(NODGATE) serve

demo: build
	$(NODGATE) demo

build:
	@sh tests/tools/install.sh run
	cargo build --release --locked

bench: build
	NODGATE_BINARY="$(CURDIR)/$(NODGATE)" cargo test --locked --test e2e speed -- --ignored --nocapture

test:
	@sh tests/tools/install.sh test
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	git ls-files '*.sh' .ci/run | xargs shellcheck -x
	cd tests/tools && npm run --silent check
	@test -d ../shared/specs || echo "Skipped: the checks against the chat platforms' published APIs, which need ../shared/specs."
	cargo test --workspace --locked
