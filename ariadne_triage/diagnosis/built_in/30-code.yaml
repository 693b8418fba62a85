- id: compile_error
  classification: source_defect
  kind: specific
  cause: The code does not compile.
  advice: Fix the first compiler error; later ones often follow from it.
  near_miss: 'src/Cart.java:41: warning: [deprecation] error() is deprecated'
  watched:
    '\.\w{1,5}:\d+(:\d+)?: (fatal )?error: ': 'src/Cart.java:41: error: cannot find symbol'
    '^\[ERROR\] \S+\.(java|kt|scala|groovy):\[\d+,\d+\]': '[ERROR] /ws/src/Cart.java:[41,9] cannot find symbol'
    '^error\[E\d{4}\]': 'error[E0308]: mismatched types'
    'error (TS|CS|BC|FS|C)\d{4,5}:': 'src/cart.ts(12,5): error TS2322: Type ''string'' is not assignable to type ''number''.'
    '^\S+\.go:\d+:\d+: (undefined|syntax error|cannot use|too (many|few)|not enough|missing return|invalid operation|declared and not used|.* imported and not used|.* undefined \()': 'cart/total.go:12:5: undefined: price'
    '^Type error: \S': 'Type error: Property ''total'' does not exist on type ''Cart''.'
  lines:
    '^❌ +\S+\.(swift|mm?):\d+:\d+: ': '❌  /ws/Cart.swift:12:5: cannot find ''total'' in scope'
    '^e: \S+\.kts?:': 'e: file:///ws/Cart.kt:12:5 Unresolved reference: total'
    '^\[error\] \S+\.(scala|java):\d+': '[error] /ws/Cart.scala:12:5: not found: value total'
    '^error: could not compile `': 'error: could not compile `shop` (lib) due to 2 previous errors'
    '^FAIL\s+\S+ \[build failed\]': 'FAIL shop/cart [build failed]'
    '^\*\* \(CompileError\) ': '** (CompileError) lib/cart.ex:12: undefined function total/1'
    '^\S+\.l?hs:\S+ error:': 'src/Cart.hs:(12,5)-(13,9): error:'

- id: syntax_error
  classification: source_defect
  kind: specific
  cause: A script or source file cannot be parsed.
  advice: Fix the line that the message names, and check that the agent's interpreter is new enough for it.
  near_miss: 'cart.py:3: SyntaxWarning: invalid escape sequence'
  watched:
    '^(E +)?(Syntax|Indentation|Tab)Error: ': 'E   IndentationError: unexpected indent'
    '^(PHP )?Parse error: ': 'PHP Parse error:  syntax error, unexpected token "}" in src/Cart.php on line 12'
    '\.rb:\d+: syntax error': 'lib/cart.rb:12: syntax error, unexpected end-of-input'
    ': (line )?\d+: [Ss]yntax error': 'script.sh: line 4: syntax error near unexpected token `fi'''
    '^\S*[Mm]akefile\S*:\d+: \*\*\* missing separator': 'Makefile:12: *** missing separator.  Stop.'
  lines:
    '^(SassError: |Error: (Invalid CSS after|Undefined (variable|mixin)))': 'SassError: expected "}".'

- id: link_error
  classification: source_defect
  kind: specific
  cause: The code does not link.
  advice: Define the symbol once, or add its library to the link line.
  near_miss: checking whether the linker accepts undefined symbols... no
  watched:
    'multiple definition of [`''‘]': '/usr/bin/ld: b.o:(.bss+0x0): multiple definition of `count''; a.o: first defined here'
    'relocation R_\w+ against .* can ?not be used': '/usr/bin/ld: a.o: relocation R_X86_64_32 against `.rodata'' can not be used when making a PIE object'
  lines:
    'undefined reference to [`''‘]': 'cart.c:(.text+0x1a): undefined reference to `total'''
    '^Undefined symbols for architecture': 'Undefined symbols for architecture arm64:'
    'ld(\.\w+)?: error: (undefined|duplicate) symbol': 'ld.lld: error: undefined symbol: total'
    'error LNK(2001|2005|2019|1120)': 'cart.obj : error LNK2019: unresolved external symbol total'

- id: bundling_error
  classification: source_defect
  kind: specific
  cause: The bundler cannot build the code.
  advice: Fix the import or the file that it names. Mind the case of file names, which matters on Linux.
  near_miss: Compiled with warnings.
  watched:
    '^Module (build|parse) failed': 'Module parse failed: Unexpected token (12:4)'
    'Rollup failed to resolve import': '[vite]: Rollup failed to resolve import "./cart" from "src/main.ts".'
  lines:
    'Module not found: (Error: )?Can.t resolve ': 'Module not found: Error: Can''t resolve ''./Cart'' in ''/ws/src'''
    '^Failed to compile\.$': 'Failed to compile.'
    'error NG\d{4}: ': 'Error: src/cart.html:1:1 - error NG8001: ''app-total'' is not a known element'
