((function_definition name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_) @body) @definition.function
  (#set! modifier "global"))
(method_declaration name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_)? @body) @definition.function
(class_declaration name: (_) @name (base_clause)? @bases (class_interface_clause)? @bases) @definition.class
(trait_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name (base_clause)? @bases) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(enum_case name: (_) @name) @definition.constant
(const_declaration (const_element . (name) @name . (_) @body)) @definition.constant
(property_declaration type: (_)? @type (property_element name: (variable_name (name) @name))) @definition.variable
(property_promotion_parameter type: (_)? @type name: (variable_name (name) @name)) @definition.attribute

(namespace_definition name: (_) @package)
(namespace_use_declaration) @import
(use_declaration [(name) (qualified_name)] @embedded)
(object_creation_expression) @scope
[(string) (encapsed_string) (heredoc) (nowdoc) (text) (shell_command_expression)] @literal
(comment) @comment
