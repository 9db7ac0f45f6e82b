.PHONY: run demo test build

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

test:
	@sh tests/tools/install.sh test
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	git ls-files '*.sh' .ci/run | xargs shellcheck -x
	cd tests/tools && npm run --silent check
	@test -d ../shared/specs || echo "Skipped: the checks against Telegram's published API, which need ../shared/specs."
	cargo test --workspace --locked
