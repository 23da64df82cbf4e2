; What JavaScript and TypeScript share. Their own files capture functions, since only TypeScript has return types.
((class_declaration name: (_) @name (class_heritage)? @bases) @definition.class (#set! members "public"))
((variable_declarator name: (identifier) @name value: (class (class_heritage)? @bases)) @definition.class (#set! members "public"))
((export_statement "default" @name value: (class (class_heritage)? @bases)) @definition.class (#set! members "public"))
(export_statement "default" @name value: (_ parameters: (_) @parameters body: (_) @body)) @definition.function
(variable_declarator name: (identifier) @name value: (arrow_function parameter: (_) @parameters body: (_) @body)) @definition.function
((assignment_expression
  left: (member_expression object: (_) @_object property: (_) @name)
  right: (_ parameters: (_) @parameters body: (_) @body)) @definition.function
  (#any-of? @_object "exports" "module.exports"))
(variable_declarator name: (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])) @definition.variable
(variable_declarator name: (array_pattern (identifier) @name)) @definition.variable

; What is defined inside any other function or object is local to it.
[(arrow_function) (function_expression) (generator_function) (class_static_block) (object) (for_statement)] @scope
(class) @scope

[(import_statement) (export_statement)] @import
((call_expression function: (identifier) @_function) @import (#eq? @_function "require"))
(call_expression function: (import)) @import
((assignment_expression left: (_) @_target) @import (#match? @_target "^(module\\.)?exports\\b"))
((call_expression arguments: (arguments . [(identifier) (member_expression)] @_target)) @import
  (#any-of? @_target "exports" "module.exports"))
[(string) (template_string) (regex)] @literal
(comment) @comment
(decorator) @leading
