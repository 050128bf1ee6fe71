#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs `docs/ci/slurm.sh` on it, and compares the result with one plain run.
# It needs root, `cargo build --release`, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'kill $(jobs -p); wait; rm -rf "$work"' EXIT
chmod 755 "$work"
export PATH="$PWD/target/release:$PATH" SLURM_CONF="$work/slurm.conf"

cat > "$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
END
mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munged.pid" --seed-file "$work/munged.seed" 2> "$work/munged.log" &
sleep 1
slurmctld -D 2> "$work/slurmctld.log" &
slurmd -D -N localhost 2> "$work/slurmd.log" &
timeout 60 bash -c 'until sinfo --noheader | grep -q idle; do sleep 1; done' || { tail "$work"/*.log; exit 1; }

docs/ci/slurm.sh 4 "$work/array" corpus/cases
foldproof corpus corpus/cases --out "$work/plain"
diff <(grep -v '"seconds"' "$work/array/report.json") <(grep -v '"seconds"' "$work/plain/report.json")
echo "the job array and the plain run agree"
