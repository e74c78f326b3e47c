import cldr from "cldr-core/supplemental/windowsZones.json" with { type: "json" };

/** The Unicode CLDR maps a name once for each country, and once for the whole world. */
const WORLD = "001";

/** The IANA zone for each of the names that Windows and Outlook use, in lower case. */
export const WINDOWS_ZONES = new Map(
  cldr.supplemental.windowsZones.mapTimezones
    .filter(({ mapZone }) => mapZone._territory === WORLD)
    .map(({ mapZone }) => [mapZone._other.toLowerCase(), mapZone._type]),
);
