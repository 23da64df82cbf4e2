(function_declaration name: (_) @name parameters: (_) @parameters result: (_)? @type body: (_)? @body) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name parameters: (_) @parameters result: (_)? @type body: (_)? @body) @definition.function
(method_elem name: (_) @name parameters: (_) @parameters result: (_)? @type) @definition.function
(type_spec name: (_) @name type: (struct_type)) @definition.class
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name type: (_) @type) @definition.type
((type_alias name: (_) @name type: (_) @type @value) @definition.type (#set! modifier "alias"))
(field_declaration name: (_) @name type: (_) @type) @definition.variable
(const_spec (identifier) @name type: (_)? @type) @definition.constant
(var_spec name: (_) @name type: (_)? @type value: (_)? @value) @definition.variable

; An embedded type gives its fields and methods to the one that holds it.
(field_declaration !name type: (_) @embedded)
(interface_type (type_elem) @embedded)

[(func_literal) (composite_literal)] @scope
(package_clause (package_identifier) @package)
(import_spec) @import
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @literal
(comment) @comment
