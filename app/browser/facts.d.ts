// The server writes facts.js, in server/scripts.py. This gives its types.
type Language = "en" | "zh";

export const BASE: URL; // of the first page
export const TEXTS: Record<string, Record<Language, string>>;
export const STARTING: Record<string, Record<Language, Record<string, string>>>;
export const TEMPLATES: Record<"light" | "dark", any>;
export const PAGES: string[], SHARED: string[], OPEN_FILE: string[], OWN_MODELS: string[], FOR_ANY_MODEL: string[];
export const ABOUT_ONE_TEXT: string[], TYPED_BESIDE: string[], ABOUT_ONE_FILE: string[];
export const WITH_A_PICTURE: string[], ABOUT_ONE_PICTURE: string[];
export const PLOTLY_URL: string, SOCKET_URL: string, UPLOAD_URL: string;
export const HEARTBEAT: number, LARGEST_UPLOAD: number, MAX_LINKED: number, MAX_VALUE: number;
