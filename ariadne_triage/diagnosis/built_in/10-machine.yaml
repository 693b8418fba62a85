# What stops any command, whatever else it then prints. catalogue.py describes the format.

- id: aborted_by_person
  classification: unknown
  kind: specific
  cause: A person aborted the build.
  advice: Nothing is broken unless whoever aborted it says so.
  near_miss: Transaction aborted by deadlock detector
  watched:
    '^Aborted by \S': 'Aborted by Release Manager'

- id: disk_full
  classification: storage_or_hardware
  kind: specific
  cause: A disk is full.
  advice: Free space on the agent, in its workspaces and image cache, or give it a larger volume.
  near_miss: 'Filesystem /dev/sda1: 40G of space left on device'
  watched:
    '[Nn]o space left on device': 'cp: error writing ''dist/app.tar'': No space left on device'
    '[Dd]isk quota exceeded': 'tar: out/a.bin: Cannot write: Disk quota exceeded'
    'not enough space on the disk': 'java.io.IOException: There is not enough space on the disk'
    'more space (needed )?on the \S+ filesystem': 'At least 212MB more space needed on the / filesystem.'
  lines:
    'npm (ERR!|error) code ENOSPC': 'npm error code ENOSPC'
    '^E: You don.t have enough free space': 'E: You don''t have enough free space in /var/cache/apt/archives/.'

- id: pod_storage_limit
  classification: storage_or_hardware
  kind: specific
  cause: A pod wrote more than its own storage limit, and was evicted. It would be again.
  advice: Raise the pod's ephemeral-storage limit or the volume's sizeLimit, or write less.
  near_miss: 'The node was low on resource: ephemeral-storage.'
  watched:
    'ephemeral local storage usage exceeds': 'Pod ephemeral local storage usage exceeds the total limit of containers 2Gi.'
    'exceeded its local ephemeral storage limit': 'Container maven exceeded its local ephemeral storage limit "1Gi".'
    'Usage of EmptyDir volume \S+ exceeds': 'Usage of EmptyDir volume "workspace-volume" exceeds the limit "500Mi".'

- id: container_out_of_memory
  classification: storage_or_hardware
  kind: specific
  cause: A container of the agent's pod was killed for memory. Under the same limit it would be killed again.
  advice: Raise the container's memory limit, or lower the build's heap size and parallelism.
  near_miss: 'ci/app-x7k2p Container jnlp was terminated (Exit Code: 143, Reason: Error)'
  watched:
    'terminated.{1,40}OOMKilled': 'ci/app-x7k2p Container maven was terminated (Exit Code: 137, Reason: OOMKilled)'
    '(marked offline|Pod just failed|Pod failed).*OOMKilled': 'app-x7k2p was marked offline: Pod failed (Reason: OOMKilled)'

- id: out_of_memory
  classification: storage_or_hardware
  kind: specific
  cause: A process ran out of memory.
  advice: Give it a larger heap or the agent more memory, or run fewer jobs at once. If it is new, look for a leak.
  near_miss: 'JAVA_OPTS=-XX:+HeapDumpOnOutOfMemoryError'
  watched:
    '(exhausted|fork|Errno 12\]):? Cannot allocate memory': 'virtual memory exhausted: Cannot allocate memory'
    '(LLVM ERROR|cc1\w*|rustc): out of memory': 'LLVM ERROR: out of memory'
    'insufficient memory for the Java Runtime': '# There is insufficient memory for the Java Runtime Environment to continue.'
  lines:
    'java\.lang\.OutOfMemoryError(:|$)': 'java.lang.OutOfMemoryError: Java heap space'
    'JavaScript heap out of memory': 'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory'
    'Killed (signal terminated program|\(program )': 'g++: fatal error: Killed signal terminated program cc1plus'
    '^fatal error: (runtime: )?out of memory': 'fatal error: runtime: out of memory'
    'error: +Allowed memory size of \d+ bytes exhausted': 'PHP Fatal error:  Allowed memory size of 134217728 bytes exhausted'
    '^(MemoryError|System\.OutOfMemoryException)\b': 'MemoryError: Unable to allocate 9.3 GiB for an array'
    'Error: CUDA out of memory': 'RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB'

- id: device_fault
  classification: storage_or_hardware
  kind: specific
  cause: A disk or a mount of the agent is failing, or has become read-only.
  advice: Check the agent's mounts and kernel log, and take it offline until they are sound.
  near_miss: mounting the cache as a read-only volume
  watched:
    '(cannot|[Cc]ould not|[Ff]ailed to|[Uu]nable to|Error).*[Rr]ead-only file system': 'mkdir: cannot create directory ''out'': Read-only file system'
    ': Stale (NFS )?file handle': 'rm: cannot remove ''cache/x'': Stale file handle'
  lines:
    ': Input/output error': 'cp: error reading ''lib/a.jar'': Input/output error'
