(function_declaration name: (_) @name (function_value_parameters) @parameters
  [(user_type) (nullable_type) (function_type)]? @type (function_body)? @body) @definition.function
(secondary_constructor "constructor" @name (function_value_parameters) @parameters) @definition.function
(class_declaration "interface" name: (_) @name (delegation_specifiers)? @bases) @definition.interface
(class_declaration name: (_) @name (primary_constructor (class_parameters) @parameters)? (delegation_specifiers)? @bases) @definition.class
(object_declaration name: (_) @name (delegation_specifiers)? @bases) @definition.class
(class_parameter ["val" "var"] (identifier) @name . (_) @type) @definition.attribute
(property_declaration (variable_declaration . (identifier) @name (_)? @type)) @definition.variable
(enum_entry (identifier) @name) @definition.constant
((type_alias type: (identifier) @name (_) @type .) @definition.type (#set! modifier "alias"))

(package_header (qualified_identifier) @package)
(import) @import
[(lambda_literal) (anonymous_initializer) (object_literal)] @scope
[(string_literal) (multiline_string_literal) (character_literal)] @literal
[(line_comment) (block_comment)] @comment
