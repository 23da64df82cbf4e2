(call method: (identifier) @_method
  arguments: (argument_list (method name: (_) @name parameters: (_)? @parameters))
  (#any-of? @_method "private" "protected" "public")) @definition.function
(method name: (_) @name parameters: (_)? @parameters) @definition.function
((singleton_method name: (_) @name parameters: (_)? @parameters) @definition.function (#set! public "yes"))
(class name: (_) @name superclass: (_)? @bases) @definition.class
(module name: (_) @name) @definition.class
(assignment left: (constant) @name) @definition.constant
(call !receiver method: (identifier) @_method arguments: (argument_list (simple_symbol) @name)
  (#any-of? @_method "attr_reader" "attr_writer" "attr_accessor")) @definition.variable
(alias name: (_) @name) @definition.function
(call !receiver method: (identifier) @_method arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_method "alias_method" "define_method")) @definition.function

(call !receiver method: (identifier) @_method arguments: (argument_list [(constant) (scope_resolution)] @embedded)
  (#any-of? @_method "include" "extend" "prepend"))
([(class (body_statement (identifier) @access)) (module (body_statement (identifier) @access))]
  (#any-of? @access "private" "protected" "public"))
[(string) (regex) (heredoc_body) (subshell) (delimited_symbol) (string_array) (symbol_array) (character)] @literal
(comment) @comment
