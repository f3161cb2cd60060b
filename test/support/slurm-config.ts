import { HOSTNAME } from './private-machine.ts';

// Each cluster has its own network and /run, so these ports and paths never clash.
export const PORTS = { mariadbd: 3306, slurmctld: 6817, slurmd: 6818, slurmdbd: 6819 };

const ACCOUNTING = `AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStorageTRES=gres/gpu,gres/gpu:a100`;

/** The files of a cluster of one node, tuned to start and requeue jobs at once. */
export const slurmFiles = (accounting: boolean) => ({
  'slurm.conf': `ClusterName=lab
SlurmctldHost=${HOSTNAME}(127.0.0.1)
SlurmUser=root
AuthInfo=cred_expire=5
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval=1
EnforcePartLimits=ALL
ReturnToService=2
KillWait=2
MessageTimeout=5
GresTypes=gpu
${accounting ? ACCOUNTING : 'AccountingStorageType=accounting_storage/none'}
NodeName=${HOSTNAME} NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000 Gres=gpu:a100:4
PartitionName=cpu Nodes=${HOSTNAME} Default=YES
PartitionName=gpu Nodes=${HOSTNAME}
PartitionName=short Nodes=${HOSTNAME} MaxTime=5
`,
  'gres.conf': 'Name=gpu Type=a100 File=/run/gpu[0-3]\n',
  'cgroup.conf': 'CgroupPlugin=cgroup/v1\n',
  'slurmdbd.conf': `DbdHost=localhost
SlurmUser=root
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
`,
});
