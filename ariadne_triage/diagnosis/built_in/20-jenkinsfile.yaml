- id: jenkinsfile_invalid
  classification: source_defect
  kind: specific
  cause: The Jenkinsfile is wrong.
  advice: Fix the Jenkinsfile or shared library at the place that the message names.
  near_miss: '    at WorkflowScript.run(WorkflowScript:12)'
  watched:
    '^WorkflowScript: \d+: ': 'WorkflowScript: 12: Expected a step @ line 12, column 9.'
    'No such DSL method ''': 'java.lang.NoSuchMethodError: No such DSL method ''shh'' found among steps [bat, sh]'
    'groovy\.lang\.Missing(Property|Method)Exception': 'groovy.lang.MissingPropertyException: No such property: tag for class: groovy.lang.Binding'
    '/(vars|src)/\S+\.groovy: \d+: ': '/jobs/app/builds/7/libs/0a1b/vars/release.groovy: 12: unexpected token: } @ line 12, column 1.'
  lines:
    'NullPointerException: Cannot (invoke method|get property) .* on null object': 'java.lang.NullPointerException: Cannot invoke method trim() on null object'
    '^(Caused: )?java\.io\.NotSerializableException: (groovy|java\.util\.regex)': 'Caused: java.io.NotSerializableException: java.util.regex.Matcher'
    'IllegalArgumentException: (Expected named arguments|Could not instantiate)': 'java.lang.IllegalArgumentException: Expected named arguments but got [a, b]'
    '^ERROR: No such saved stash': 'ERROR: No such saved stash ‘dist’'

- id: script_not_approved
  classification: source_defect
  kind: specific
  cause: The Jenkinsfile calls a method that Jenkins' sandbox does not allow.
  advice: Use a Pipeline step in its place, or have an administrator approve the signature.
  near_miss: Scripts permitted to run outside the sandbox
  watched:
    'Scripts not permitted to use ': 'Scripts not permitted to use method java.io.File delete. Administrators can decide.'
  lines:
    'UnapprovedUsageException': 'org.jenkinsci.plugins.scriptsecurity.scripts.UnapprovedUsageException: script not yet approved for use'

- id: library_missing
  classification: dependency
  kind: specific
  cause: Jenkins lacks a shared library, a tool or a job that the Jenkinsfile names.
  advice: Correct the name or version in the Jenkinsfile, or configure it in Jenkins.
  near_miss: Loading library pipeline-steps@main
  lines:
    '^ERROR: Could not find any definition of libraries': 'ERROR: Could not find any definition of libraries [steps]'
    '^ERROR: No version \S+ found for library': 'ERROR: No version v9 found for library steps'
    '^ERROR: No (\S+ named .* found|tool named .* found|item named .* found)': 'ERROR: No tool named maven-9 found'
