// The cargo grid needs only these modules.
import { EditModule, FormatModule, FrozenColumnsModule, InteractionModule, KeybindingsModule } from "tabulator-tables";
import { ResizeColumnsModule, ResizeTableModule, SelectRangeModule, Tabulator } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator_simple.css";

Tabulator.registerModule([
  EditModule,
  FormatModule,
  FrozenColumnsModule,
  InteractionModule,
  KeybindingsModule,
  ResizeColumnsModule,
  ResizeTableModule,
  SelectRangeModule,
]);

export { Tabulator };
