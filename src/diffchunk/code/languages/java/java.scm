(method_declaration type: (_) @type name: (_) @name parameters: (_) @parameters body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name parameters: (_) @parameters body: (_) @body) @definition.function
(compact_constructor_declaration name: (_) @name body: (_) @body) @definition.function
(annotation_type_element_declaration type: (_) @type name: (_) @name value: (_)? @body) @definition.function
(class_declaration name: (_) @name superclass: (_)? @bases interfaces: (_)? @bases) @definition.class
(record_declaration name: (_) @name parameters: (_) @parameters) @definition.class
(enum_declaration name: (_) @name) @definition.enum
((interface_declaration name: (_) @name (extends_interfaces)? @bases) @definition.interface (#set! members "public"))
((annotation_type_declaration name: (_) @name) @definition.interface (#set! members "public"))
((enum_constant name: (_) @name) @definition.constant (#set! public "yes"))
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @name)) @definition.variable
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @name value: (_) @body)) @definition.constant

(package_declaration [(scoped_identifier) (identifier)] @package)
(import_declaration) @import
[(static_initializer) (object_creation_expression)] @scope
[(string_literal) (character_literal)] @literal
[(line_comment) (block_comment)] @comment
